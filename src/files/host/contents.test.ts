import { rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { Contents } from './contents.ts'

test('a copy that was cut short is written again when the same bytes are kept', async () => {
  const folder = scratchFolder('contents')
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFiles(folder, { file: 'content' })
  const contents = new Contents(folder)
  const { version } = await contents.capture(join(folder, 'file'))
  truncateSync(contents.pathOf(version.id))
  await contents.capture(join(folder, 'file'))
  expect(String(await contents.bytes(version))).toBe('content')
})
