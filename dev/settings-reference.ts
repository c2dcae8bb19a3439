/** Writes the reference in docs/settings.md from the same declarations that drive validation and the page. */
import { settings as files } from '../src/files/settings.ts'
import { fieldsOf, type Field, type SettingsSpec } from '../src/platform/settings.ts'
import { replSettings } from '../src/repl/settings.ts'
import { sideChatSettings } from '../src/side-chat/settings.ts'
import { terminalSettings } from '../src/terminal/settings.ts'
import { settings as worktree } from '../src/worktree/settings.ts'

const SPECS: Record<string, SettingsSpec> = {
  worktree,
  terminal: terminalSettings,
  files,
  'side-chat': sideChatSettings,
  repl: replSettings,
}

const INTRODUCTION = `# Settings

<!-- Written from src/*/settings.ts by: npm test -- settings-reference --update -->

Change them in DSH under **Settings → Devdesk**. A change applies at once; one that fails is rolled back and says why.

Initial values can be given in the profile's \`cordis.patch.yml\`, for example \`~/.dsh/profiles/web/cordis.patch.yml\`, in place of the \`[]\` that a new one holds. A value changed on the page wins over one given there. A wrong name or value is ignored, and named on the page.

\`\`\`yaml
- id: devdesk
  config:
    worktree:
      baseBranch: develop
    repl:
      enabled: false
\`\`\`
`

function valuesOf(field: Field): string {
  if (field.type === 'integer') return `${field.min} to ${field.max}`
  if (field.type === 'choice')
    return Object.keys(field.options)
      .map((name) => `\`${name}\``)
      .join(', ')
  return field.type === 'text' ? 'Text' : '`true`, `false`'
}

function row([name, field]: [string, Field]): string {
  const empty = field.type === 'text' && field.placeholder ? `Empty (${field.placeholder.en})` : 'Empty'
  const meaning = [`${field.label.en}.`, field.help?.en ?? []].flat().join(' ')
  return `| \`${name}\` | ${field.default === '' ? empty : `\`${field.default}\``} | ${valuesOf(field)} | ${meaning} |`
}

export function settingsReference(): string {
  const tables = Object.entries(SPECS).map(([id, spec]) =>
    [
      `## ${id}`,
      '',
      '| Name | Default | Values | Meaning |',
      '| --- | --- | --- | --- |',
      ...Object.entries(fieldsOf(spec)).map(row),
      '',
    ].join('\n'),
  )
  return [INTRODUCTION, ...tables].join('\n')
}
