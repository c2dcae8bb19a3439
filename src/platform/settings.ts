/** A feature's settings, declared once. The declaration gives the defaults, the validation, the page and the reference. */
import type { Localized } from './failure.ts'

interface Described {
  label: Localized
  help?: Localized
}

export type Field = Described &
  (
    | { type: 'boolean'; default: boolean }
    | { type: 'integer'; default: number; min: number; max: number }
    | { type: 'text'; default: string; placeholder?: Localized }
    | { type: 'choice'; default: string; options: Record<string, Localized> }
  )

export interface SettingsSpec<Fields extends Record<string, Field> = Record<string, Field>> {
  title: Localized
  about: Localized
  /** Every feature also has `enabled`, on by default. */
  fields: Fields
}

type ValueOf<F> = F extends { options: infer Options }
  ? keyof Options
  : F extends { type: 'integer' }
    ? number
    : F extends { type: 'text' }
      ? string
      : boolean

export type SettingsOf<Spec extends SettingsSpec> = { readonly enabled: boolean } & {
  readonly [Name in keyof Spec['fields']]: ValueOf<Spec['fields'][Name]>
}

export type Values = Record<string, boolean | number | string>

export function defineSettings<const Fields extends Record<string, Field>>(
  spec: SettingsSpec<Fields>,
): SettingsSpec<Fields> {
  return spec
}

/** The switch first, then the declared fields. */
export function fieldsOf(spec: SettingsSpec): Record<string, Field> {
  return { enabled: { type: 'boolean', default: true, label: spec.title, help: spec.about }, ...spec.fields }
}
