/** A dialog that says what an action will do, and then does it. */
import { useState, type ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import { useLocalize } from '../text.ts'
import { Button, Spinner } from './controls.tsx'
import { CancelButton, Dialog, type DialogProps } from './dialog.tsx'

const MAX_PATHS = 200

/** A titled list of paths or commands. `bad` is for those that stop the action. */
export function Paths({ title, paths, bad }: { title: string; paths: string[]; bad?: boolean }): ReactNode {
  const localize = useLocalize()
  if (paths.length === 0) return null
  const more = paths.length - MAX_PATHS
  return (
    <div className="dd-paths" role={bad ? 'alert' : undefined}>
      <h3 className={bad ? 'dd-error' : undefined}>{title}</h3>
      <ul className="dd-mono">
        {paths.slice(0, MAX_PATHS).map((path, index) => (
          <li key={index}>{path}</li>
        ))}
        {more > 0 && <li>{localize({ en: `…and ${more} more`, zh: `…另有 ${more} 项` })}</li>}
      </ul>
    </div>
  )
}

interface TaskProps extends Omit<DialogProps, 'footer' | 'onSubmit'> {
  action: string
  ready: boolean
  /** Closes the dialog when it has succeeded. The signal aborts if the user closes it first. */
  run: (signal: AbortSignal) => Promise<void>
}

/** A failure is shown in the dialog, so that what the user typed stays. */
export function TaskDialog({ action, ready, run, children, ...props }: TaskProps): ReactNode {
  const localize = useLocalize()
  const [{ busy, failure }, setState] = useState<{ busy?: AbortController; failure?: Failure }>({})
  const close = (): void => {
    busy?.abort()
    props.onClose()
  }
  const start = (): void => {
    if (busy || !ready) return
    const running = new AbortController()
    setState({ busy: running })
    run(running.signal).then(
      () => setState({}),
      (error: unknown) => setState({ failure: Failure.from(error) }),
    )
  }
  const footer = (
    <>
      {busy && <Spinner />}
      <CancelButton onClick={close} />
      <Button variant="primary" disabled={!ready} aria-busy={Boolean(busy)} onClick={start}>
        {action}
      </Button>
    </>
  )
  return (
    <Dialog {...props} footer={footer} onSubmit={start} onClose={close}>
      {failure && (
        <p className="dd-text dd-error dd-dialog-failure" role="alert">
          {localize(failure.text)}
        </p>
      )}
      {children}
    </Dialog>
  )
}
