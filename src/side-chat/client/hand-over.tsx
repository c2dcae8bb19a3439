/** Lets the user edit one of a side chat's answers and send it to the main chat. */
import { Reply } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { IconButton } from '../../platform/client/kit/controls.tsx'
import { showLayer, toast } from '../../platform/client/kit/layers.ts'
import { TaskDialog } from '../../platform/client/kit/task-dialog.tsx'
import { defineText, useText } from '../../platform/client/text.ts'
import { host } from './state.ts'

const text = defineText({
  en: {
    title: 'Send to main chat',
    about: 'It is queued as your message, and interrupts nothing.',
    message: 'Message',
    send: 'Send',
    sent: 'Sent to the main chat',
  },
  zh: {
    title: '发送到主对话',
    about: '它将作为你的消息排队，不会打断当前工作。',
    message: '消息',
    send: '发送',
    sent: '已发送到主对话',
  },
})

interface Answer {
  id: string
  answer: string
}

function Editor({ id, answer, close }: Answer & { close: () => void }): ReactNode {
  const t = useText(text)
  // A retry of the same text has the same key, so it cannot be delivered twice.
  const draftOf = (words: string) => ({ text: words, key: crypto.randomUUID() })
  const [draft, setDraft] = useState(() => draftOf(answer))
  async function send(): Promise<void> {
    await host.call('handOver', { id, ...draft })
    close()
    toast(t('sent'))
  }
  const words = { title: t('title'), description: t('about'), action: t('send') }
  return (
    <TaskDialog {...words} ready={draft.text.trim() !== ''} run={send} onClose={close}>
      <textarea
        data-autofocus
        aria-label={t('message')}
        rows={10}
        value={draft.text}
        onChange={(event) => setDraft(draftOf(event.target.value))}
      />
    </TaskDialog>
  )
}

export function HandOver(props: Answer): ReactNode {
  const t = useText(text)
  return (
    <IconButton label={t('title')} onClick={() => void showLayer((close) => <Editor {...props} close={close} />)}>
      <Reply />
    </IconButton>
  )
}
