/** Puts selected lines into the composer, with their path and range. */
import { TextQuote } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../../../platform/client/kit/controls.tsx'
import { toast } from '../../../platform/client/kit/layers.ts'
import { page } from '../../../platform/client/page.ts'
import { defineText, useText } from '../../../platform/client/text.ts'
import { fenced } from '../../../platform/fenced.ts'

const text = defineText({
  en: {
    quote: 'Quote the selected lines',
    none: 'Select some lines first.',
    long: 'The lines are too long to quote, so only their place was added.',
  },
  zh: { quote: '引用所选行', none: '请先选择一些行。', long: '所选内容过长，只加入了其位置。' },
})
const MAX_CHARS = 50_000

export interface Excerpt {
  first: number
  last: number
  code: string
}

export function QuoteButton({
  chat,
  name,
  selected,
}: {
  chat: string
  name: string
  selected: () => Excerpt | undefined
}): ReactNode {
  const t = useText(text)
  function quote(): void {
    const excerpt = selected()
    if (!excerpt) return toast(t('none'))
    const { first, last, code } = excerpt
    const place = `${name}:${first}${last > first ? `-${last}` : ''}`
    if (code.length > MAX_CHARS) {
      toast(t('long'))
      return page.chats.addToDraft(chat, place)
    }
    page.chats.addToDraft(chat, `${place}\n${fenced(code, /\.(\w+)$/.exec(name)?.[1])}\n`)
  }
  return (
    // Pressing the button must not clear the selection.
    <IconButton label={t('quote')} onMouseDown={(event) => event.preventDefault()} onClick={quote}>
      <TextQuote />
    </IconButton>
  )
}
