/** Lets the user edit one of a side chat's answers and send it to the main chat. */
import { Reply } from 'lucide-react'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import { Button, IconButton } from '../../platform/client/kit/controls.tsx'
import { Dialog } from '../../platform/client/kit/dialog.tsx'
import { showLayer, toast } from '../../platform/client/kit/layers.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import { Failure } from '../../platform/failure.ts'
import { host } from './state.ts'

const text = defineText({
  en: {
    title: 'Send to main chat',
    about: 'It is queued as your message, and interrupts nothing.',
    message: 'Message',
    send: 'Send',
    cancel: 'Cancel',
    sent: 'Sent to the main chat',
  },
  zh: {
    title: '发送到主对话',
    about: '它将作为你的消息排队，不会打断当前工作。',
    message: '消息',
    send: '发送',
    cancel: '取消',
    sent: '已发送到主对话',
  },
})

interface Answer {
  id: string
  answer: string
}

function Editor({ id, answer, close }: Answer & { close: () => void }): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  // A retry of the same text has the same key, so it cannot be delivered twice.
  const draftOf = (words: string) => ({ text: words, key: crypto.randomUUID() })
  const [draft, setDraft] = useState(() => draftOf(answer))
  const [failure, setFailure] = useState<Failure>()
  const empty = draft.text.trim() === ''

  async function send(): Promise<void> {
    try {
      await host.call('handOver', { id, ...draft })
      close()
      toast(t('sent'))
    } catch (error) {
      setFailure(Failure.from(error))
    }
  }
  function onKeyDown({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey) && !empty) void send()
  }

  const footer = (
    <>
      <Button variant="outline" onClick={close}>
        {t('cancel')}
      </Button>
      <Button variant="primary" disabled={empty} onClick={() => void send()}>
        {t('send')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('title')} description={t('about')} footer={footer} onClose={close}>
      <textarea
        className="dd-side-editor"
        data-autofocus
        aria-label={t('message')}
        rows={10}
        value={draft.text}
        onChange={(event) => setDraft(draftOf(event.target.value))}
        onKeyDown={onKeyDown}
      />
      {failure && (
        <div className="dd-error" role="alert">
          {localize(failure.text)}
        </div>
      )}
    </Dialog>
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
