/** Defaults and validation, derived from a settings declaration. */
import { Failure, type Localized } from '../../failure.ts'
import { fieldsOf, type Field, type SettingsSpec, type Values } from '../../settings.ts'

const MAX_TEXT_CHARS = 4096

export function defaultsOf(spec: SettingsSpec): Values {
  return Object.fromEntries(Object.entries(fieldsOf(spec)).map(([name, field]) => [name, field.default]))
}

/** What the value should have been, or undefined if it is valid. */
function expectation(field: Field, value: unknown): Localized | undefined {
  switch (field.type) {
    case 'boolean':
      return typeof value === 'boolean' ? undefined : { en: 'true or false', zh: 'true 或 false' }
    case 'integer': {
      const { min, max } = field
      if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return undefined
      return { en: `a whole number from ${min} to ${max}`, zh: `${min} 到 ${max} 之间的整数` }
    }
    case 'text':
      if (typeof value === 'string' && value.length <= MAX_TEXT_CHARS && !/[\0\r\n]/.test(value)) return undefined
      return { en: `one line of at most ${MAX_TEXT_CHARS} characters`, zh: `不超过 ${MAX_TEXT_CHARS} 个字符的单行文本` }
    case 'choice': {
      const names = Object.keys(field.options)
      if (typeof value === 'string' && names.includes(value)) return undefined
      return { en: `one of ${names.join(', ')}`, zh: `${names.join('、')} 之一` }
    }
  }
}

/** Splits given values into the valid ones and a failure for each of the rest. */
export function validate(
  id: string,
  spec: SettingsSpec,
  given: Record<string, unknown>,
): { values: Values; failures: Failure[] } {
  const fields = new Map(Object.entries(fieldsOf(spec)))
  const values: Values = {}
  const failures: Failure[] = []
  for (const [name, value] of Object.entries(given)) {
    const field = fields.get(name)
    const path = `${id}.${name.slice(0, 100)}`
    const expected = field && expectation(field, value)
    if (!field)
      failures.push(
        new Failure(400, 'bad-setting', { en: `There is no setting ${path}.`, zh: `没有 ${path} 这项设置。` }),
      )
    else if (expected)
      failures.push(
        new Failure(400, 'bad-setting', {
          en: `${path} must be ${expected.en}.`,
          zh: `${path} 必须是${expected.zh}。`,
        }),
      )
    else values[name] = value as Values[string]
  }
  return { values, failures }
}
