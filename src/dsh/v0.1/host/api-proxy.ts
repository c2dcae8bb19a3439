/** DSH 0.1's own API, called in-process. */
import { randomUUID } from 'node:crypto'
import { service, type Cordis } from '../../common/cordis.ts'

export interface RpcRequest<Payload = unknown> {
  rpcId: string
  payload: Payload
}

export interface RpcResponse<Value = unknown> {
  rpcId: string
  result: { ok: true; value: Value } | { ok: false; error: { code: string; message: string; details?: unknown } }
}

type Sessions = Record<string, (request: RpcRequest) => Promise<RpcResponse>>

/** Needs `apiProxy.sessions.<method>`. */
export async function callSessions<Value>(ctx: Cordis, method: string, payload: unknown): Promise<Value> {
  const { sessions } = service<{ sessions: Sessions }>(ctx, 'apiProxy')
  const { result } = await sessions[method]!({ rpcId: randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value as Value
}
