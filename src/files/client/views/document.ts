/** What the Markdown and HTML previews share: their text, and what a click on a link does. */
import type { FeedState } from '../../../platform/client/feeds.ts'
import { useLoad } from '../../../platform/client/kit/load.tsx'
import type { FileInfo } from '../../protocol.ts'
import { rawUrl, targetOf } from '../paths.ts'
import { updateView } from '../state.ts'
import { fetchBytes } from './parts.tsx'

/** The signature makes each version a new address, so that nothing shows an old one. */
export function versionUrl({ path, signature }: FileInfo): string {
  return `${rawUrl(path)}?${signature}`
}

export function useSource(info: FileInfo): FeedState<string> {
  const url = versionUrl(info)
  return useLoad(async (signal) => new TextDecoder(info.encoding).decode(await fetchBytes(url, signal)), url)
}

function slugOf(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}\s_-]/gu, '')
    .replace(/\s/g, '-')
}

/** A file opens in the viewer, a heading scrolls into view, and a web page opens in a new tab. */
export function followLink(
  event: MouseEvent,
  root: ParentNode,
  at: { chat: string; path: string; folder: string },
): void {
  const link = (event.target as Element).closest('a, area')
  if (!link) return
  event.preventDefault()
  const target = targetOf(link.getAttribute('data-link') ?? link.getAttribute('href') ?? '', at.path, at.folder)
  if (target?.kind === 'web') window.open(target.url, '_blank', 'noopener,noreferrer')
  if (target?.kind !== 'file') return
  const line = Number(/^L(\d+)/.exec(target.hash)?.[1])
  if (line) updateView(at.chat, { path: target.path, mode: 'source', place: { line } })
  else if (target.path !== at.path) updateView(at.chat, { path: target.path, place: undefined })
  else if (target.hash) {
    const named = root.querySelector(`#${CSS.escape(target.hash)}`)
    const headings = [...root.querySelectorAll('h1, h2, h3, h4, h5, h6')]
    ;(named ?? headings.find(({ textContent }) => slugOf(textContent) === target.hash.toLowerCase()))?.scrollIntoView()
  }
}
