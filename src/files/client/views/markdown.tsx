/** Rendered Markdown and MDX. */
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { Button } from '../../../platform/client/kit/controls.tsx'
import { Pending } from '../../../platform/client/kit/load.tsx'
import { addStyles } from '../../../platform/client/styles.ts'
import { defineText, useText } from '../../../platform/client/text.ts'
import { useScroll } from '../scroll.ts'
import { followLink, useSource } from './document.ts'
import { colourCode, renderMarkdown } from './markdown-dom.ts'
import css from './markdown.css'
import { Tools, type ViewProps } from './parts.tsx'

addStyles(css)

const text = defineText({ en: { load: 'Load web images ({count})' }, zh: { load: '加载网络图片（{count}）' } })
/** Each block's markup as it was rendered, before colours or a reader's clicks changed it. */
const markup = new WeakMap<Node, string>()

/** Blocks that are the same stay in the page, so their images do not reload and the scroll position holds. */
function patch(root: Element, content: DocumentFragment): void {
  const keyOf = (node: Node): string =>
    markup.get(node) ?? (node instanceof Element ? node.outerHTML : `#${node.textContent}`)
  const blocks = [...content.childNodes]
  const spare = Map.groupBy([...root.childNodes], keyOf)
  const wanted = blocks.map((block) => spare.get(keyOf(block))?.shift() ?? block.cloneNode(true))
  for (const node of [...spare.values()].flat()) node.remove()
  let next = root.firstChild
  for (const node of wanted) {
    markup.set(node, keyOf(node))
    if (node === next) next = next.nextSibling
    else root.insertBefore(node, next)
  }
}

function Document({ chat, folder, info: { path }, name, tools, source }: ViewProps & { source: string }): ReactNode {
  const t = useText(text)
  const [web, setWeb] = useState(false)
  const { content, withheld } = useMemo(() => renderMarkdown(source, path, folder, web), [source, path, folder, web])
  const root = useRef<HTMLElement>(null)
  const scroll = useScroll(`preview ${path}`)

  useLayoutEffect(() => {
    const article = root.current!
    const first = article.childNodes.length === 0
    patch(article, content)
    if (first) article.scrollTop = scroll.get()
    // Without its grammar a block stays plain.
    colourCode(article).catch(() => {})
  }, [content, scroll])

  useEffect(() => {
    const article = root.current!
    const onClick = (event: MouseEvent): void => followLink(event, article, { chat, path, folder })
    article.addEventListener('click', onClick)
    return () => article.removeEventListener('click', onClick)
  }, [chat, path, folder])

  return (
    <>
      <Tools into={tools}>
        {withheld > 0 && (
          <Button variant="ghost" size="sm" onClick={() => setWeb(true)}>
            {t('load', { count: withheld })}
          </Button>
        )}
      </Tools>
      <article
        ref={root}
        className="dd-markdown"
        aria-label={name}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={(event) => scroll.set(event.currentTarget.scrollTop)}
      />
    </>
  )
}

export function Markdown(props: ViewProps): ReactNode {
  const { value, error } = useSource(props.info)
  return value === undefined ? <Pending error={error} /> : <Document {...props} source={value} />
}
