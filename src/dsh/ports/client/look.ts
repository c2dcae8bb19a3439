import type { ButtonHTMLAttributes, ComponentType, InputHTMLAttributes, ReactElement, ReactNode } from 'react'
import type { Observable } from '../observable.ts'

export type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  variant?: 'primary' | 'ghost' | 'outline'
  size?: 'md' | 'sm'
  icon?: ReactNode
}

export type InputProps = InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }

export interface TooltipProps {
  label: string
  side?: 'right' | 'bottom' | 'top'
  delayMs?: number
  children: ReactElement
}

export type MenuEntry =
  { id: string; label: ReactNode; icon?: ReactNode; disabled?: boolean } | { id: string; type: 'separator' }

/** DSH's own components. */
export interface Components {
  Button: ComponentType<ButtonProps>
  Input: ComponentType<InputProps>
  Tooltip: ComponentType<TooltipProps>
  Menu: ComponentType<{
    open: boolean
    anchor: ReactNode
    items: readonly MenuEntry[]
    onSelect(id: string): void
    onClose(): void
    align?: 'start' | 'end'
    side?: 'bottom' | 'top'
    portal?: boolean
    compact?: boolean
    getAnchorRect?(): DOMRect | null
  }>
  Modal: ComponentType<{
    open: boolean
    title: string
    closeLabel: string
    description?: string
    footer?: ReactNode
    className?: string
    children?: ReactNode
    onClose(): void
  }>
}

export interface LookPort {
  /** A language tag, such as `en` or `zh`. */
  language: Observable<string>
  dark: Observable<boolean>
  components: Components
}
