/** The settings in force: defaults, then the plugin row's config, then what the user changed on the page. */
import * as z from 'zod'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { Failure, type Localized } from '../../failure.ts'
import { createRegistry } from '../../registry.ts'
import type { SettingsSpec, Values } from '../../settings.ts'
import { createTurns } from '../../turns.ts'
import type { Store } from '../store.ts'
import { defaultsOf, validate } from './schema.ts'

export interface FeatureSettings<V> {
  get(): V
  /** Runs on each change before it is stored. If it throws, the change is rolled back, and it runs again with the old values. */
  watch(listener: (next: V, previous: V) => void | Promise<void>): void
  set(values: Partial<V>): Promise<void>
}

export interface Settings {
  all(): Record<string, Values>
  of(id: string, scope: Scope): FeatureSettings<Values>
  /** Applies and stores a change, or rejects and leaves everything as it was. */
  change(id: string, values: Record<string, unknown>): Promise<Values>
}

interface Options {
  specs: Map<string, SettingsSpec>
  config: unknown
  store: Store
  report(problem: Localized): void
  /** Puts a feature's switch into effect, and rejects if the feature could not start. */
  switched(id: string): Promise<void>
  changed(): void
}

const record = z.record(z.string(), z.unknown())
const rowConfig = z.record(z.string(), record).nullish()

function noFeature(id: string): Failure {
  const name = id.slice(0, 100)
  return new Failure(404, 'no-feature', { en: `There is no feature named ${name}.`, zh: `没有名为 ${name} 的功能。` })
}

export async function loadSettings(options: Options): Promise<Settings> {
  const { specs } = options
  const records = options.store.collection({ name: 'settings', version: 1, schema: record })
  const watchers = createRegistry<{ id: string; listener(next: Values, previous: Values): void | Promise<void> }>()
  const ignored = ({ text }: { text: Localized }): void =>
    options.report({ en: `${text.en} It is ignored.`, zh: `${text.zh}已忽略。` })

  const config = rowConfig.safeParse(options.config)
  if (!config.success) {
    ignored({
      text: {
        en: 'The plugin’s config must map each feature’s name to its settings.',
        zh: '插件配置必须以功能名称为键、以其设置为值。',
      },
    })
  }
  for (const id of Object.keys(config.data ?? {})) if (!specs.has(id)) ignored(noFeature(id))

  const current = new Map<string, Values>()
  const stored = await Promise.all([...specs.keys()].map((id) => records.get(id)))
  for (const [at, [id, spec]] of [...specs].entries()) {
    const layers = [config.data?.[id], stored[at]].map((given) => validate(id, spec, given ?? {}))
    for (const { failures } of layers) failures.forEach(ignored)
    current.set(id, Object.assign(defaultsOf(spec), ...layers.map(({ values }) => values)) as Values)
  }

  async function apply(id: string, next: Values): Promise<void> {
    const previous = current.get(id)!
    current.set(id, next)
    if (next.enabled !== previous.enabled) return options.switched(id)
    for (const watcher of watchers.get()) if (watcher.id === id) await watcher.listener(next, previous)
  }

  async function change(id: string, given: Record<string, unknown>): Promise<Values> {
    const spec = specs.get(id)
    if (!spec) throw noFeature(id)
    const { values, failures } = validate(id, spec, given)
    if (failures[0]) throw failures[0]
    const previous = current.get(id)!
    const next = { ...previous, ...values }
    try {
      await apply(id, next)
      await records.put(id, { ...(await records.get(id)), ...values })
      return next
    } catch (error) {
      await apply(id, previous).catch((cause: unknown) => options.report(Failure.from(cause).text))
      throw error
    } finally {
      options.changed()
    }
  }

  const turns = createTurns()
  // One key for all: switching a feature starts or stops others.
  const inTurn: Settings['change'] = (id, values) => turns('settings', () => change(id, values))

  return {
    all: () => Object.fromEntries(current),
    change: inTurn,
    of: (id, scope) => ({
      get: () => current.get(id) ?? {},
      watch: (listener) => watchers.add(scope, { id, listener }),
      async set(values) {
        await inTurn(id, values)
      },
    }),
  }
}
