/** What the viewer asks of the host about any one file, listed or not. */
import { realpath } from 'node:fs/promises'
import type { HttpBindings } from '@hono/node-server'
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure } from '../../platform/failure.ts'
import type { FileInfo } from '../protocol.ts'
import { inspect, resolvePath } from './inspect.ts'
import { serveFile } from './serve.ts'
import { FileWatch } from './watch.ts'

export { readFile } from './read-file.ts'
export { serveFile }

export function locate(given: string, cwd?: string): Promise<string> {
  const path = resolvePath(given, cwd)
  return realpath(path).catch(() => path)
}

export function inspectPath(path: string): Promise<FileInfo> {
  return inspect(resolvePath(path))
}

export async function watchFile(path: string, scope: Scope, changed: () => void): Promise<void> {
  const paths = [resolvePath(path), await locate(path)]
  const watch = new FileWatch(changed)
  watch.set(paths)
  scope.defer(() => watch.close())
}

/** The address ends in the file's absolute path, so that a document's relative links resolve as they do on disk. */
export function serveRaw(exchange: HttpBindings): Promise<Response> {
  const encoded = /\/raw\/([^?]*)/.exec(exchange.incoming.url ?? '')?.[1] ?? ''
  const refusal = { en: 'The address does not name a file on this computer.', zh: '该地址未指向本机上的文件。' }
  let path: string
  try {
    path = decodeURIComponent(encoded)
  } catch {
    throw new Failure(400, 'bad-path', refusal)
  }
  if (process.platform !== 'win32') return serveFile(resolvePath(`/${path}`), exchange)
  // A document could otherwise make Windows sign in to a network share.
  if (!/^[a-z]:/i.test(path)) throw new Failure(400, 'bad-path', refusal)
  return serveFile(resolvePath(path), exchange)
}
