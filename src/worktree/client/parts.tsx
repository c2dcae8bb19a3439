/** What the dialogs are made of. */
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { Button } from '../../platform/client/kit/controls.tsx'
import { Dialog, type DialogProps } from '../../platform/client/kit/dialog.tsx'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import { Failure } from '../../platform/failure.ts'
import css from './dialogs.css'

addStyles(css)

const text = defineText({
  en: { more: '…and {n} more', cancel: 'Cancel', working: 'Working' },
  zh: { more: '…另有 {n} 项', cancel: '取消', working: '处理中' },
})
const MAX_PATHS = 200

export interface Loaded<Value> {
  value?: Value
  failure?: Failure
}

/** Loads once, when mounted, and stops when unmounted. */
export function useLoad<Value>(load: (signal: AbortSignal) => Promise<Value>): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({})
  const first = useRef(load)
  useEffect(() => {
    const stop = new AbortController()
    first.current(stop.signal).then(
      (value) => setLoaded({ value }),
      (error: unknown) => stop.signal.aborted || setLoaded({ failure: Failure.from(error) }),
    )
    return () => stop.abort()
  }, [])
  return loaded
}

/** A spinner until there is a value, or the failure. */
export function Pending({ value, failure }: Loaded<unknown>): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  if (!failure) return value === undefined && <progress className="dd-spinner" aria-label={t('working')} />
  return (
    <p className="dd-wt-text dd-error" role="alert">
      {localize(failure.text)}
    </p>
  )
}

export function Paths({ title, paths, bad }: { title: string; paths: string[]; bad?: boolean }): ReactNode {
  const t = useText(text)
  if (paths.length === 0) return null
  return (
    <div className="dd-wt-paths" role={bad ? 'alert' : undefined}>
      <h3 className={bad ? 'dd-error' : undefined}>{title}</h3>
      <ul className="dd-mono">
        {paths.slice(0, MAX_PATHS).map((path) => (
          <li key={path}>{path}</li>
        ))}
        {paths.length > MAX_PATHS && <li>{t('more', { n: paths.length - MAX_PATHS })}</li>}
      </ul>
    </div>
  )
}

interface TaskProps extends Omit<DialogProps, 'footer'> {
  action: string
  ready: boolean
  /** Closes the dialog when it has succeeded. The signal aborts if the user closes it first. */
  run: (signal: AbortSignal) => Promise<void>
}

/** A dialog with one action. A failure is shown in it, so that what the user typed stays. */
export function TaskDialog({ action, ready, run, children, ...props }: TaskProps): ReactNode {
  const t = useText(text)
  const [state, setState] = useState<{ busy?: AbortController; failure?: Failure }>({})
  const close = (): void => {
    state.busy?.abort()
    props.onClose()
  }
  const start = (): void => {
    const busy = new AbortController()
    setState({ busy })
    run(busy.signal).then(
      () => setState({}),
      (error: unknown) => setState({ failure: Failure.from(error) }),
    )
  }
  const footer = (
    <>
      <Button variant="outline" onClick={close}>
        {t('cancel')}
      </Button>
      <Button
        variant="primary"
        disabled={!ready}
        aria-busy={Boolean(state.busy)}
        onClick={state.busy ? undefined : start}
      >
        {action}
      </Button>
    </>
  )
  return (
    <Dialog {...props} footer={footer} onClose={close}>
      {children}
      {(state.busy || state.failure) && <Pending failure={state.failure} />}
    </Dialog>
  )
}
