/** Keeps an error or a slow chunk in one component from reaching the rest of the page. */
import { Component, lazy, Suspense, type ComponentType, type ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import { localize } from '../text.ts'
import { Button, Spinner } from './controls.tsx'

/** With `panel`, an error is shown and loading has a spinner; without it the component just stays away. */
export class Guarded extends Component<{ panel?: boolean; children: ReactNode }, { failure?: Failure }> {
  override state: { failure?: Failure } = {}

  static getDerivedStateFromError(error: unknown): { failure: Failure } {
    return { failure: Failure.from(error) }
  }

  override render(): ReactNode {
    const { panel, children } = this.props
    const { failure } = this.state
    if (!failure)
      return (
        <Suspense
          fallback={
            panel && (
              <div className="dd-empty">
                <Spinner />
              </div>
            )
          }
        >
          {children}
        </Suspense>
      )
    return (
      panel && (
        <div className="dd-empty" role="alert">
          {localize(failure.text)}
          <Button variant="outline" size="sm" onClick={() => this.setState({ failure: undefined })}>
            {localize({ en: 'Try again', zh: '重试' })}
          </Button>
        </div>
      )
    )
  }
}

/** A component whose code loads when it is first shown: `onDemand(async () => (await import('./x.tsx')).X)`. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const attempt = (): ComponentType<Props> =>
    lazy(() =>
      load().then(
        (component) => ({ default: component }),
        (error: unknown) => {
          // React would keep the rejection for good. It must see this one first, or it would retry without end.
          setTimeout(() => (Loaded = attempt()), 100)
          throw error
        },
      ),
    ) as unknown as ComponentType<Props>
  let Loaded = attempt()
  return (props) => <Loaded {...props} />
}
