/** The controls that our panels are built from: DSH's own, and a few in its style. Icons come from `lucide-react`. */
import type { ButtonHTMLAttributes, ReactNode } from 'react'
import type { ButtonProps, InputProps, TooltipProps } from '../../../dsh/ports/client/look.ts'
import { page } from '../page.ts'
import { localize } from '../text.ts'

const TOOLTIP_DELAY_MS = 400

export function Button(props: ButtonProps): ReactNode {
  return <page.look.components.Button {...props} />
}

export function Input(props: InputProps): ReactNode {
  return <page.look.components.Input {...props} />
}

export function Tooltip(props: TooltipProps): ReactNode {
  return <page.look.components.Tooltip side="bottom" delayMs={TOOLTIP_DELAY_MS} {...props} />
}

export function Spinner(): ReactNode {
  return <progress className="dd-spinner" aria-label={localize({ en: 'Loading', zh: '加载中' })} />
}

/** A button that shows only its icon. `label` is its tooltip and its accessible name. */
export function IconButton({ label, ...rest }: { label: string } & ButtonHTMLAttributes<HTMLButtonElement>): ReactNode {
  return (
    <Tooltip label={label}>
      <button type="button" className="dd-icon-button" aria-label={label} {...rest} />
    </Tooltip>
  )
}

/** A button for `panels.headerButton`. Where the header is narrow it shows only its icon. */
export function HeaderButton(props: {
  label: string
  icon: ReactNode
  pressed: boolean
  count?: number
  onClick: () => void
  onPointerEnter?: () => void
}): ReactNode {
  const { label, icon, pressed, count, ...handlers } = props
  return (
    <Tooltip label={label}>
      <button
        type="button"
        className="dd-header-button"
        aria-label={label}
        aria-pressed={pressed}
        aria-description={count ? String(count) : undefined}
        {...handlers}
      >
        {icon}
        <span className="dd-header-label">{label}</span>
        {count ? <span className="dd-count" data-count={count} /> : null}
      </button>
    </Tooltip>
  )
}
