import { format } from 'prettier'
import { expect, test } from 'vitest'
import { settingsReference } from './settings-reference.ts'

test('docs/settings.md matches the declarations', async () => {
  await expect(await format(settingsReference(), { parser: 'markdown' })).toMatchFileSnapshot('../docs/settings.md')
})
