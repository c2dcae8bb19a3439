/** Paths of the host's file system, and their addresses. The host may be Windows whatever the browser runs on. */
import { remote } from './state.ts'

const DRIVE = /^[a-z]:[/\\]/i

/** With forward slashes. */
export function portable(path: string): string {
  return DRIVE.test(path) ? path.replaceAll('\\', '/') : path
}

/** The absolute path of a listed name. */
export function pathOf(folder: string, name: string): string {
  const path = name.startsWith('/') || DRIVE.test(name) ? name : `${portable(folder).replace(/\/$/, '')}/${name}`
  return DRIVE.test(path) ? path.replaceAll('/', '\\') : path
}

/** As the list would name it. */
export function nameOf(folder: string, path: string): string {
  const prefix = `${portable(folder).replace(/\/$/, '')}/`
  return portable(path).startsWith(prefix) ? portable(path).slice(prefix.length) : portable(path)
}

export function splitName(name: string): [folder: string, file: string] {
  const at = name.lastIndexOf('/')
  return [name.slice(0, Math.max(at, 0)), name.slice(at + 1)]
}

export function rawUrl(path: string): string {
  return remote.url(`raw/${portable(path).replace(/^\//, '').split('/').map(encodeURIComponent).join('/')}`)
}

export type Target = { kind: 'file'; path: string; hash: string } | { kind: 'web'; url: string }

/** Where a document's link or image leads. As on a code host, a leading slash is the chat's folder. */
export function targetOf(link: string, document: string, folder: string): Target | undefined {
  const root = remote.url('raw/')
  try {
    const rooted = /^\/(?![/\\])/.test(link)
    const url = new URL(rooted ? `.${link}` : link, rooted ? `${rawUrl(folder)}/` : rawUrl(document))
    if (url.href.startsWith(root)) {
      const path = decodeURIComponent(url.pathname.slice(new URL(root).pathname.length))
      return { kind: 'file', path: pathOf('/', path), hash: decodeURIComponent(url.hash.slice(1)) }
    }
    // A document has no business with DSH's other routes.
    if (/^(https?|mailto):$/.test(url.protocol) && url.host !== new URL(root).host)
      return { kind: 'web', url: url.href }
  } catch {
    // A malformed link leads nowhere.
  }
  return undefined
}
