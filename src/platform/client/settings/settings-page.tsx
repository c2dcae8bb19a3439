/** Our page in DSH's settings: a switch and a status for each feature, and its settings while it is on. */
import { useEffect, useState, type ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import type { Status } from '../../runtime.ts'
import { fieldsOf, type SettingsSpec, type Values } from '../../settings.ts'
import '../kit/widgets.ts'
import { useObservable } from '../page.ts'
import { hostState, pageStatuses, platform } from '../state.ts'
import { addStyles } from '../styles.ts'
import { defineText, useLocalize, useText } from '../text.ts'
import { Setting } from './setting.tsx'
import css from './settings.css'

addStyles(css)

const text = defineText({
  en: {
    on: 'On',
    off: 'Off',
    starting: 'Starting',
    waiting: 'Unavailable',
    unavailable: 'Unavailable',
    failed: 'Failed',
    'unavailable-why': 'This DSH lacks {reason}.',
    'waiting-why': 'It needs “{reason}”, which is not running.',
    'failed-why': 'It could not start: {reason}',
  },
  zh: {
    on: '已开启',
    off: '已关闭',
    starting: '启动中',
    waiting: '不可用',
    unavailable: '不可用',
    failed: '启动失败',
    'unavailable-why': '此 DSH 缺少 {reason}。',
    'waiting-why': '它依赖的“{reason}”未在运行。',
    'failed-why': '无法启动：{reason}',
  },
})

function Feature({
  id,
  spec,
  values,
  status,
}: {
  id: string
  spec: SettingsSpec
  values: Values
  status: Status
}): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const [main, ...rest] = Object.entries(fieldsOf(spec)).map(([name, field]) => ({
    feature: id,
    name,
    field,
    value: values[name] ?? field.default,
  }))
  const badge = (
    <span className="dd-status" data-state={status.state}>
      {t(status.state)}
    </span>
  )
  return (
    <section aria-label={localize(spec.title)}>
      <Setting {...main!} badge={badge}>
        {'reason' in status && <p className="dd-error">{t(`${status.state}-why`, { reason: status.reason })}</p>}
      </Setting>
      {values.enabled && rest.map((setting) => <Setting key={setting.name} {...setting} />)}
    </section>
  )
}

export function SettingsPage(): ReactNode {
  const localize = useLocalize()
  const state = useObservable(hostState).value
  const inPage = useObservable(pageStatuses)
  const [specs, setSpecs] = useState<Record<string, SettingsSpec> | Failure>({})
  useEffect(() => {
    platform.call('describe', {}).then(
      (description) => setSpecs(description.specs),
      (error: unknown) => setSpecs(Failure.from(error)),
    )
  }, [])
  if (specs instanceof Failure) throw specs
  if (!state) return null

  // A feature is only as well as the worse of its two halves.
  const statusOf = (id: string): Status => {
    const [host = { state: 'starting' }, here] = [state.statuses[id], inPage[id]]
    return host.state === 'on' && here && 'reason' in here ? here : host
  }
  return (
    <div className="dd-settings">
      {state.problems.map((problem) => (
        <p key={problem.en} className="dd-error" role="alert">
          {localize(problem)}
        </p>
      ))}
      {Object.entries(specs).map(([id, spec]) => (
        <Feature key={id} id={id} spec={spec} values={state.settings[id] ?? {}} status={statusOf(id)} />
      ))}
    </div>
  )
}
