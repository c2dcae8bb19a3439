/** A listed file against how it was before the chat or the turn. */
import type { ReactNode } from 'react'
import { DiffView, LayoutButton } from '../../../platform/client/diff/diff-view.tsx'
import { Pending, useLoad } from '../../../platform/client/kit/load.tsx'
import { defineText, useText } from '../../../platform/client/text.ts'
import { Failure } from '../../../platform/failure.ts'
import type { Row } from '../../protocol.ts'
import { useScroll } from '../scroll.ts'
import { remote } from '../state.ts'
import { Notice, request, Tools, type BaseProps } from './parts.tsx'
import { QuoteButton, type Excerpt } from './quote.tsx'

const text = defineText({
  en: {
    chat: 'Since before this chat',
    turn: 'Since before this turn',
    binary: 'This is a binary file, so it has no lines to compare.',
    before: 'Before',
    after: 'After',
  },
  zh: {
    chat: '与此对话之前相比',
    turn: '与这一轮之前相比',
    binary: '这是二进制文件，没有可比较的行。',
    before: '之前',
    after: '之后',
  },
})
const NO_COPY = new Failure(404, 'no-copy', {
  en: 'No copy was kept of one of the two versions: it was too large, ignored or filtered by git, or has been cleared for space.',
  zh: '其中一个版本没有保留副本：它过大、被 git 忽略或过滤，或已为腾出空间而清除。',
})
const IMAGE = /\.(a?png|jpe?g|gif|webp|avif|bmp|ico)$/i
const urlOf = (id: string): string => remote.url(`kept/${id}`)

/** Undefined for a binary file. */
async function textOf(id: string | undefined, signal: AbortSignal): Promise<string | undefined> {
  if (id === undefined) return ''
  if (id.startsWith('~')) throw NO_COPY
  const response = await request(urlOf(id), { signal }).catch((error: unknown) => {
    throw error instanceof Failure && error.status === 404 ? NO_COPY : error
  })
  const encoding = /charset=(.+)/.exec(response.headers.get('content-type') ?? '')?.[1]
  if (encoding) return new TextDecoder(encoding).decode(await response.arrayBuffer())
  await response.body?.cancel()
  return undefined
}

function selectedIn(after: string): Excerpt | undefined {
  const selection = getSelection()
  const cells = [...document.querySelectorAll<HTMLElement>('.dd-viewer [data-line]')]
  const numbers = cells.filter((cell) => selection?.containsNode(cell, true)).map((cell) => Number(cell.dataset.line))
  const [first, last] = [numbers[0], numbers.at(-1)]
  return first && last
    ? {
        first,
        last,
        code: after
          .split(/\r?\n/, last)
          .slice(first - 1)
          .join('\n'),
      }
    : undefined
}

export function Changes({ chat, name, tools, row, turn }: BaseProps & { row: Row; turn?: number }): ReactNode {
  const t = useText(text)
  const scroll = useScroll(`diff ${chat} ${name}`)
  const { before: old, after: now } = row
  const loaded = useLoad((signal) => Promise.all([textOf(old, signal), textOf(now, signal)]), `${old} ${now}`)
  if (!loaded.value) return <Pending {...loaded} />
  const [before, after] = loaded.value
  const note = t(turn === undefined ? 'chat' : 'turn')
  if (before !== undefined && after !== undefined) {
    return (
      <>
        <Tools into={tools} note={note}>
          <QuoteButton chat={chat} name={name} selected={() => selectedIn(after)} />
          <LayoutButton />
        </Tools>
        <DiffView before={before} after={after} name={name} scroll={scroll} />
      </>
    )
  }
  if (!IMAGE.test(name)) return <Notice>{t('binary')}</Notice>
  return (
    <div className="dd-viewer-media">
      <Tools into={tools} note={note} />
      {(['before', 'after'] as const).map(
        (side) =>
          row[side] && (
            <figure key={side}>
              <figcaption>{t(side)}</figcaption>
              <img src={urlOf(row[side])} alt={t(side)} />
            </figure>
          ),
      )}
    </div>
  )
}
