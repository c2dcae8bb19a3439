/** A whole file as one JSON value, for callers of the public API. The viewer streams instead. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { Failure } from '../../platform/failure.ts'
import type { FileContent } from '../protocol.ts'
import { describe, resolvePath, withRegular } from './inspect.ts'

const LIMIT_MB = 64

export async function readFile(given: string, cwd?: string): Promise<FileContent> {
  const path = resolvePath(given, cwd)
  return withRegular(path, async (handle, stats) => {
    const { kind, type, size } = await describe(path, handle, stats)
    if (kind === 'binary') return { path, content: '', kind, size }
    if (size > LIMIT_MB * 2 ** 20) {
      throw new Failure(413, 'too-large', {
        en: `${path} is too large: it has ${size} bytes, and readFile gives at most ${LIMIT_MB} MiB.`,
        zh: `${path} 太大：共 ${size} 字节，readFile 最多返回 ${LIMIT_MB} MiB。`,
      })
    }
    const bytes = await handle.readFile()
    if (kind === 'text') return { path, content: legacyHookDecode(bytes), kind, size }
    return { path, content: '', kind, dataUrl: `data:${type};base64,${bytes.toString('base64')}`, size }
  })
}
