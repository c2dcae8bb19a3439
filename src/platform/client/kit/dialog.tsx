/** DSH's modal, with the focus handling that it lacks. Import it only from code that loads on demand. */
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { page } from '../page.ts'
import { defineText, useText } from '../text.ts'
import { Button } from './controls.tsx'
import { showLayer } from './layers.ts'
import './widgets.ts'

const text = defineText({ en: { close: 'Close', cancel: 'Cancel' }, zh: { close: '关闭', cancel: '取消' } })
const FOCUSABLE = ':is(button, a[href], input, select, textarea, summary, [tabindex]):not(:disabled, [tabindex="-1"])'

export interface DialogProps {
  title: string
  description?: string
  footer?: ReactNode
  /** For lists and diffs. */
  wide?: boolean
  children?: ReactNode
  onClose: () => void
}

/** The focus starts on the element marked `data-autofocus`, else on the first control, and returns afterwards. */
export function Dialog({ wide, children, ...props }: DialogProps): ReactNode {
  const t = useText(text)
  const content = useRef<HTMLDivElement>(null)
  const dialog = (): Element | null | undefined => content.current?.closest('[role="dialog"]')

  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    const box = content.current?.closest('[role="dialog"]')
    ;(box?.querySelector<HTMLElement>('[data-autofocus]') ?? box?.querySelector<HTMLElement>(FOCUSABLE))?.focus()
    return () => opener?.focus()
  }, [])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' && event.key !== 'Tab') return
    // Only the innermost dialog may act on the key.
    event.stopPropagation()
    if (event.key === 'Escape') return props.onClose()
    const controls = [...(dialog()?.querySelectorAll<HTMLElement>(FOCUSABLE) ?? [])]
    const [first, last] = event.shiftKey ? [controls.at(-1), controls[0]] : [controls[0], controls.at(-1)]
    if (event.target !== last) return
    event.preventDefault()
    first?.focus()
  }

  return (
    <div role="presentation" className="dd-contents" onKeyDown={onKeyDown}>
      <page.look.components.Modal
        open
        closeLabel={t('close')}
        className={wide ? 'dd-dialog dd-dialog-wide' : 'dd-dialog'}
        {...props}
      >
        <div ref={content} className="dd-dialog-content">
          {children}
        </div>
      </page.look.components.Modal>
    </div>
  )
}

export interface Question {
  title: string
  description?: string
  children?: ReactNode
  /** The label of the button that goes ahead. */
  action: string
}

function Confirm({ action, answer, ...props }: Question & { answer: (yes: boolean) => void }): ReactNode {
  const t = useText(text)
  const footer = (
    <>
      <Button variant="outline" data-autofocus onClick={() => answer(false)}>
        {t('cancel')}
      </Button>
      <Button variant="primary" onClick={() => answer(true)}>
        {action}
      </Button>
    </>
  )
  return <Dialog {...props} footer={footer} onClose={() => answer(false)} />
}

export function confirm(question: Question): Promise<boolean> {
  return showLayer<boolean>((answer) => <Confirm {...question} answer={answer} />)
}
