/** One row of the settings page, drawn from its declaration. */
import { useId, useState, type ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import type { Field, Values } from '../../settings.ts'
import { Input } from '../kit/controls.tsx'
import { platform } from '../state.ts'
import { useLocalize } from '../text.ts'

type Value = Values[string]

interface ControlProps {
  field: Field
  value: Value
  commit: (value: unknown) => void
  id: string
  'aria-describedby': string
}

function Typed({ field, value, commit, ...labels }: ControlProps): ReactNode {
  const localize = useLocalize()
  const [draft, setDraft] = useState<string>()
  const finish = (): void => {
    setDraft(undefined)
    if (draft === undefined || draft === String(value)) return
    commit(field.type === 'integer' && draft.trim() ? Number(draft) : draft)
  }
  return (
    <Input
      {...labels}
      inputMode={field.type === 'integer' ? 'numeric' : 'text'}
      placeholder={field.type === 'text' && field.placeholder ? localize(field.placeholder) : undefined}
      value={draft ?? String(value)}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && finish()}
    />
  )
}

function Control(props: ControlProps): ReactNode {
  const localize = useLocalize()
  const { field, value, commit, ...labels } = props
  if (field.type === 'boolean') {
    const on = value === true
    return (
      <input
        {...labels}
        className="dd-switch"
        type="checkbox"
        role="switch"
        aria-checked={on}
        checked={on}
        onChange={() => commit(!on)}
      />
    )
  }
  if (field.type !== 'choice') return <Typed {...props} />
  return (
    <select {...labels} className="dd-select" value={String(value)} onChange={(event) => commit(event.target.value)}>
      {Object.entries(field.options).map(([name, label]) => (
        <option key={name} value={name}>
          {localize(label)}
        </option>
      ))}
    </select>
  )
}

interface SettingProps {
  feature: string
  name: string
  field: Field
  value: Value
  badge?: ReactNode
  children?: ReactNode
}

export function Setting({ feature, name, field, value, badge, children }: SettingProps): ReactNode {
  const localize = useLocalize()
  const id = useId()
  const [failure, setFailure] = useState<Failure>()
  const commit = (next: unknown): void => {
    setFailure(undefined)
    platform
      .call('configure', { feature, values: { [name]: next } })
      .catch((error: unknown) => setFailure(Failure.from(error)))
  }
  return (
    <div className="dd-setting">
      <div className="dd-grow">
        <label htmlFor={id}>{localize(field.label)}</label>
        {badge}
        <p id={`${id}-help`} className="dd-muted">
          {field.help && localize(field.help)}
        </p>
        {children}
        {failure && (
          <p className="dd-error" role="alert">
            {localize(failure.text)}
          </p>
        )}
      </div>
      <Control id={id} aria-describedby={`${id}-help`} field={field} value={value} commit={commit} />
    </div>
  )
}
