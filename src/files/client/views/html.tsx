/**
 * A preview of an HTML file. Its frame gets either DSH's origin, to load the files beside it, or scripts; never both.
 * Scripts and the web are allowed only for the version of the file that the user allowed them for.
 */
import DOMPurify from 'dompurify'
import { useState, type ReactNode } from 'react'
import { Button } from '../../../platform/client/kit/controls.tsx'
import { Pending, useLoad } from '../../../platform/client/kit/load.tsx'
import { defineText, useText } from '../../../platform/client/text.ts'
import { portable, rawUrl, splitName, targetOf } from '../paths.ts'
import { useScroll } from '../scroll.ts'
import { remote } from '../state.ts'
import { followLink, useSource } from './document.ts'
import { request, Tools, type ViewProps } from './parts.tsx'

const text = defineText({
  en: { run: 'Allow scripts and network', stop: 'Block scripts and network' },
  zh: { run: '允许脚本和网络', stop: '禁止脚本和网络' },
})
const EMBEDDED: Record<string, string> = {
  js: 'text/javascript',
  mjs: 'text/javascript',
  css: 'text/css',
  svg: 'image/svg+xml',
}

function inertPage(source: string, path: string, folder: string): string {
  const root = DOMPurify.sanitize(source, {
    WHOLE_DOCUMENT: true,
    RETURN_DOM: true,
    ADD_TAGS: ['link', 'use'],
  }) as HTMLElement
  // No policy stops a `preconnect` or a `dns-prefetch`, nor the connection that a pointer over a link starts.
  for (const link of root.querySelectorAll('link:not([rel="stylesheet" i])')) link.remove()
  for (const link of root.querySelectorAll('a[*|href], area[href]')) {
    link.setAttribute('data-link', link.getAttribute('href') ?? link.getAttribute('xlink:href')!)
    link.removeAttribute('xlink:href')
    link.setAttribute('href', '#')
  }
  for (const [element, name] of references(root)) {
    const target = targetOf(element.getAttribute(name)!, path, folder)
    if (target?.kind === 'file') element.setAttribute(name, rawUrl(target.path))
  }
  const local = `${remote.url('raw/')} data:`
  const policy = `default-src 'none'; img-src ${local}; media-src ${local}; font-src ${local}; style-src ${local} 'unsafe-inline'`
  const doctype = /^\s*(<!--.*?-->\s*)?<!doctype/is.test(source) ? '<!doctype html>' : ''
  return `${doctype}<meta http-equiv="content-security-policy" content="${policy}"><base href="${rawUrl(path)}">${root.outerHTML}`
}

function references(root: ParentNode): [Element, 'src' | 'href'][] {
  return [...root.querySelectorAll('script[src], img[src], link[href]')].map((element) => [
    element,
    element.localName === 'link' ? 'href' : 'src',
  ])
}

/** A frame without our origin cannot fetch files, so it is handed the scripts, styles and images in its own folder. */
async function livePage(source: string, path: string, folder: string, signal: AbortSignal): Promise<string> {
  const page = new DOMParser().parseFromString(source, 'text/html')
  const own = `${splitName(portable(path))[0]}/`
  const embed = async ([element, name]: [Element, string]): Promise<void> => {
    const target = targetOf(element.getAttribute(name)!, path, folder)
    const file = target?.kind === 'file' ? portable(target.path) : ''
    const extension = /\.(m?js|css|svg|png|jpe?g|gif|webp|avif)$/.exec(file)?.[1]
    if (!extension || !file.startsWith(own) || file.includes('/../')) return
    const blob = await (await request(rawUrl(file), { signal })).blob()
    const reader = new FileReader()
    reader.readAsDataURL(
      new Blob([blob], { type: EMBEDDED[extension] ? `${EMBEDDED[extension]};charset=utf-8` : blob.type }),
    )
    await new Promise((resolve) => (reader.onloadend = resolve))
    element.setAttribute(name, reader.result as string)
  }
  // A missing file is the page's own problem, as it would be in a browser.
  await Promise.allSettled(references(page).map(embed))
  return `<!doctype html>${page.documentElement.outerHTML}`
}

function Frame({
  chat,
  folder,
  info: { path },
  name,
  source,
  live,
}: ViewProps & { source: string; live: boolean }): ReactNode {
  const scroll = useScroll(`preview ${path}`)
  const { value, error } = useLoad(
    async (signal) => (live ? livePage(source, path, folder, signal) : inertPage(source, path, folder)),
    source,
  )
  function attach({ contentDocument: page }: HTMLIFrameElement): void {
    page?.defaultView?.scrollTo({ top: scroll.get(), behavior: 'instant' })
    page?.addEventListener('scroll', () => scroll.set(page.defaultView?.scrollY ?? 0))
    page?.addEventListener('click', (event) => followLink(event, page, { chat, path, folder }))
  }
  if (value === undefined) return <Pending error={error} />
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- loading is no interaction
    <iframe
      className="dd-viewer-frame"
      title={name}
      sandbox={live ? 'allow-scripts' : 'allow-same-origin'}
      referrerPolicy="no-referrer"
      srcDoc={value}
      onLoad={(event) => attach(event.currentTarget)}
    />
  )
}

export function Html(props: ViewProps): ReactNode {
  const t = useText(text)
  const { value: source, error } = useSource(props.info)
  const [allowed, setAllowed] = useState<string>()
  if (source === undefined) return <Pending error={error} />
  const live = allowed === source
  return (
    <>
      <Tools into={props.tools}>
        <Button variant="ghost" size="sm" onClick={() => setAllowed(live ? undefined : source)}>
          {t(live ? 'stop' : 'run')}
        </Button>
      </Tools>
      <Frame key={String(live)} {...props} source={source} live={live} />
    </>
  )
}
