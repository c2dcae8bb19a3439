/** Which agents write cells on DSH 0.2, and what its tools hand to a cell. */
import { service, type Cordis } from '../../common/cordis.ts'
import type { Agent } from '../../common/host/agent.ts'
import { offersCells } from '../../common/host/code-mode.ts'

/** Private. `run_code` is no longer in the registry: the executor that an agent's preset mounts offers it. */
interface Executors {
  selectExecutor(scope: object): { describe(tools: []): { schemas: { name: string }[] } }
}

export const EXECUTOR_NEEDS = ['tools.selectExecutor']
export const NESTED_CALL = 'tool/ptc-dispatch'

export function writesCells(ctx: Cordis, agent: Agent): boolean {
  try {
    return offersCells(service<Executors>(ctx, 'tools').selectExecutor(agent).describe([]).schemas)
  } catch {
    // Its executor has been unloaded.
    return false
  }
}

/**
 * From 0.2.3 a result may come wrapped with text for inspection, and an image as a handle that the model sees only if
 * the program shows it. Gives plain JSON, and adds the attachment of each image in it to `images`.
 */
export function plainResult(result: unknown, images: object[]): unknown {
  if (typeof result !== 'object' || result === null) return result
  if (Array.isArray(result)) return result.map((item) => plainResult(item, images))
  const prototype: unknown = Object.getPrototypeOf(result)
  if (prototype !== Object.prototype && prototype !== null) {
    if ('value' in result) return result.value
    if ('attachment' in result && 'path' in result) {
      images.push(result.attachment as object)
      return { ...(result.attachment as object), path: result.path }
    }
  }
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [key, plainResult(value, images)]))
}
