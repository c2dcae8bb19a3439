/** Opens a file for showing and says what it is. Nothing here waits on a FIFO or reads a device. */
import { constants, type Stats } from 'node:fs'
import { open, stat, type FileHandle } from 'node:fs/promises'
import { extname, resolve } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import mime from 'mime'
import { codeOf, Failure } from '../../platform/failure.ts'
import { expandHome } from '../../platform/host/home-path.ts'
import type { FileInfo, FileKind } from '../protocol.ts'

const HEAD_BYTES = 4096
const MEDIA: [FileKind, RegExp][] = [
  ['image', /^\.(a?png|jpe?g|gif|webp|avif|svg|bmp|ico|tiff?|hei[cf])$/],
  ['pdf', /^\.pdf$/],
  ['audio', /^\.(mp3|wav|og[ga]|opus|flac|m4a|aac)$/],
  ['video', /^\.(mp4|m4v|webm|mov|ogv)$/],
]
/** Where the registry's first answer is not the name that browsers know. */
const TYPES: Record<string, string> = { '.flac': 'audio/flac', '.ico': 'image/x-icon', '.aac': 'audio/aac' }

/** `~` is home, and a relative path starts from `cwd`. */
export function resolvePath(path: string, cwd: string = process.cwd()): string {
  if (path === '' || path.includes('\0')) {
    throw new Failure(400, 'bad-path', {
      en: 'The path is empty or holds a NUL character.',
      zh: '路径为空或含有 NUL 字符。',
    })
  }
  return resolve(expandHome(cwd), expandHome(path))
}

/** Changes whenever the file does. */
export function signatureOf(stats: Stats): string {
  return [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join('-')
}

function requireRegular(path: string, stats: Stats): void {
  if (stats.isFile()) return
  if (stats.isDirectory()) throw new Failure(422, 'folder', { en: `${path} is a folder.`, zh: `${path} 是文件夹。` })
  const [en, zh] = stats.isFIFO()
    ? ['a named pipe (FIFO)', '命名管道（FIFO）']
    : stats.isSocket()
      ? ['a socket', '套接字']
      : ['a device', '设备']
  throw new Failure(422, 'special', {
    en: `${path} is ${en}, not a regular file.`,
    zh: `${path} 是${zh}，不是普通文件。`,
  })
}

function explain(path: string, error: unknown): unknown {
  const code = codeOf(error)
  if (error instanceof Failure || typeof code !== 'string') return error
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return new Failure(404, 'missing', { en: `${path} does not exist.`, zh: `${path} 不存在。` })
  const [en, zh] = code === 'EACCES' || code === 'EPERM' ? ['permission denied', '没有权限'] : [code, code]
  return new Failure(422, 'unreadable', { en: `${path} cannot be read: ${en}.`, zh: `无法读取 ${path}：${zh}。` })
}

/** The caller closes the handle. */
async function openRegular(path: string): Promise<{ handle: FileHandle; stats: Stats }> {
  let handle: FileHandle | undefined
  try {
    // Opening a device can act on it, so look first. The second look covers a swap in between.
    requireRegular(path, await stat(path))
    handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK)
    const stats = await handle.stat()
    requireRegular(path, stats)
    return { handle, stats }
  } catch (error) {
    await handle?.close()
    throw explain(path, error)
  }
}

export async function withRegular<T>(path: string, job: (handle: FileHandle, stats: Stats) => Promise<T>): Promise<T> {
  const { handle, stats } = await openRegular(path)
  try {
    return await job(handle, stats)
  } finally {
    await handle.close()
  }
}

/** Text has a byte-order mark, or no control characters but those that terminals print. */
export function isText(bytes: Buffer): boolean {
  return getBOMEncoding(bytes) !== null || !/[\0-\x06\x10-\x19\x1c-\x1f]/.test(bytes.toString('latin1', 0, HEAD_BYTES))
}

export async function describe(path: string, handle: FileHandle, stats: Stats): Promise<FileInfo> {
  const extension = extname(path).toLowerCase()
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0)
  const head = buffer.subarray(0, bytesRead)
  const kind = MEDIA.find(([, pattern]) => pattern.test(extension))?.[0] ?? (isText(head) ? 'text' : 'binary')
  return {
    path,
    kind,
    type: kind === 'text' ? 'text/plain' : (TYPES[extension] ?? mime.getType(path) ?? 'application/octet-stream'),
    encoding: getBOMEncoding(head) ?? 'utf-8',
    size: stats.size,
    signature: signatureOf(stats),
  }
}

export function inspect(path: string): Promise<FileInfo> {
  return withRegular(path, (handle, stats) => describe(path, handle, stats))
}
