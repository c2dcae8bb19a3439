/** DSH's modal, with the focus handling that it lacks. Import it only from code that loads on demand. */
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import type { ButtonProps } from '../../../dsh/ports/client/look.ts'
import { page } from '../page.ts'
import { addStyles } from '../styles.ts'
import { defineText, useText } from '../text.ts'
import { Button } from './controls.tsx'
import css from './dialog.css'
import { showLayer } from './layers.ts'
import './widgets.ts'

addStyles(css)

const text = defineText({ en: { close: 'Close', cancel: 'Cancel' }, zh: { close: '关闭', cancel: '取消' } })
const FOCUSABLE = ':is(button, a[href], input, select, textarea, summary, [tabindex]):not(:disabled, [tabindex="-1"])'

export interface DialogProps {
  title: string
  description?: string
  footer?: ReactNode
  /** For lists and diffs. */
  wide?: boolean
  children?: ReactNode
  /** Enter in a one-line field, or Ctrl+Enter anywhere. */
  onSubmit?: () => void
  onClose: () => void
}

/** The focus starts on the element marked `data-autofocus`, else on the first control, and returns afterwards. */
export function Dialog({ wide, children, onSubmit, ...props }: DialogProps): ReactNode {
  const t = useText(text)
  const content = useRef<HTMLDivElement>(null)
  const dialog = (): Element | null | undefined => content.current?.closest('[role="dialog"]')

  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    const box = content.current?.closest('[role="dialog"]')
    ;(box?.querySelector<HTMLElement>('[data-autofocus]') ?? box?.querySelector<HTMLElement>(FOCUSABLE))?.focus()
    return () => opener?.focus()
  }, [])

  // The keyboard must be able to scroll content that does not fit.
  useEffect(() => {
    const box = content.current!
    const sizes = new ResizeObserver(() => (box.tabIndex = box.scrollHeight > box.clientHeight ? 0 : -1))
    sizes.observe(box)
    return () => sizes.disconnect()
  }, [])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    const submits = event.ctrlKey || event.metaKey || (event.target as HTMLInputElement).type === 'text'
    if (event.key === 'Enter' && submits && onSubmit) {
      // The focus may return to a terminal, which must not get the rest of this key.
      event.preventDefault()
      onSubmit()
    }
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

export function CancelButton(props: Pick<ButtonProps, 'onClick'>): ReactNode {
  return (
    <Button variant="outline" data-autofocus {...props}>
      {useText(text)('cancel')}
    </Button>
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
  const footer = (
    <>
      <CancelButton onClick={() => answer(false)} />
      <Button variant="primary" onClick={() => answer(true)}>
        {action}
      </Button>
    </>
  )
  return <Dialog {...props} footer={footer} onSubmit={() => answer(true)} onClose={() => answer(false)} />
}

export function confirm(question: Question): Promise<boolean> {
  return showLayer<boolean>((answer) => <Confirm {...question} answer={answer} />)
}
