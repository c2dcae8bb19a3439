import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { findPlaces } from './places.ts'

const top = scratchFolder('places')
const names = ['src/a.ts', 'src/b.ts', 'a.ts', 'my app/总计 2.py', 'app/(shop)/[id].tsx', 'Makefile', '-x.sh']
writeFiles(top, Object.fromEntries(names.map((name) => [name, ''])))
afterAll(() => rmSync(top, { recursive: true }))
const url = pathToFileURL(join(top, 'my app/总计 2.py')).href

test.each([
  ['src/a.ts:12:5 - error TS2322', 'src/a.ts:12:5', 'src/a.ts', 12, 5],
  ['src/a.ts(12,5): error TS2322', 'src/a.ts(12,5)', 'src/a.ts', 12, 5],
  [`    at run (${top}/src/a.ts:3:14)`, `${top}/src/a.ts:3:14`, 'src/a.ts', 3, 14],
  [`    at ${url}:3:14`, `${url}:3:14`, 'my app/总计 2.py', 3, 14],
  ['  File "my app/总计 2.py", line 7, in <module>', 'my app/总计 2.py", line 7', 'my app/总计 2.py', 7, undefined],
  ['12:30:01 error in ./app/(shop)/[id].tsx:9', './app/(shop)/[id].tsx:9', 'app/(shop)/[id].tsx', 9, undefined],
  ['make: *** [Makefile:4: all] Error 1', 'Makefile:4', 'Makefile', 4, undefined],
  ['-x.sh: line 2: oops: command not found', '-x.sh: line 2', '-x.sh', 2, undefined],
  ['错误：src/a.ts:1', 'src/a.ts:1', 'src/a.ts', 1, undefined],
])('%s', async (text, shown, name, line, column) => {
  const start = text.indexOf(shown)
  const link = { start, end: start + shown.length, path: join(top, name), line, column }
  expect(await findPlaces(text, [top])).toEqual([link])
})

test.each([
  '12:30:45',
  'http://localhost:3000/a.ts',
  'gone.ts:3',
  'src:3',
  'a.ts:0',
  'f(1,2)',
  'a\0.ts:1',
  ' a:1'.repeat(9999),
])('what names no file is no link: %#', async (text) => expect(await findPlaces(text, [top])).toEqual([]))

test("the command's folder comes before the chat's", async () => {
  const links = await findPlaces('a.ts:1 and Makefile:2', [join(top, 'src'), top])
  expect(links.map(({ path }) => path)).toEqual([join(top, 'src/a.ts'), join(top, 'Makefile')])
})
