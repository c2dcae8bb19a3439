import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { composer } from '../dev/driver/browser.ts'
import { fileRows, listed, openFile, openFiles, viewer } from '../dev/driver/files.ts'
import { git } from '../dev/driver/folders.ts'
import { bash, call, runCode, textOf, write } from '../dev/driver/model.ts'
import { newSide } from '../dev/driver/side-chats.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
const read = (path) => call('read', { file_path: path })
const edit = (path, old_string, new_string) => call('edit', { file_path: path, old_string, new_string })
const media = (name) => readFileSync(join(import.meta.dirname, 'fixtures/media', name))
const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' })
const numbered = (count, line) => Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('')

test('every route to a change is listed once, in order, with its author, and survives compaction and a restart', async () => {
  const files = { 'app.js': 'one\ntwo\n', 'gone.txt': 'x\n', 'cell-gone.txt': 'y\n', 'unread.txt': 'u\n' }
  const project = desk.repo({
    ...files,
    'a.png': media('red.png'),
    'b.png': media('red.png'),
    'new.bin': media('wide.png'),
  })
  const chat = await desk.newChat(project, { ptc: true })
  const tool = ({ tool: name, args }) => runCode(`await tools.${name}(${JSON.stringify(args)})`)
  await chat.run(
    tool(write('notes/说 明.md', '# Notes\n')),
    tool(read('app.js')),
    tool(edit('app.js', 'two', 'three')),
    tool(write('unread.txt', 'refused')),
  )
  const folder = await chat.folder()
  const at = (name) => JSON.stringify(join(folder, name))
  const refs = git(project, 'for-each-ref')
  await chat.run(tool(bash('rm gone.txt; echo made > shell.txt; sleep 0.05; cp new.bin a.png; echo four >> app.js')))
  await chat.run(
    runCode(`const fs = await import('node:fs'); fs.rmSync(${at('cell-gone.txt')}); fs.writeFileSync(${at('cell.txt')}, 'c');
    await new Promise((done) => setTimeout(done, 50)); fs.copyFileSync(${at('new.bin')}, ${at('b.png')})`),
  )
  desk.model.script('Helper task', [tool(write('by-subagent.txt', 's\n'))])
  await chat.run(tool(call('subagent', { description: 'Help', prompt: 'Helper task' })))
  await (await newSide(desk, chat)).run(tool(write('by-side.txt', 'b\n')))

  const page = await desk.open({ chat: chat.id })
  await openFiles(page)
  const rows = [
    'Added 说 明.md notes agent +1',
    'Modified app.js agent, seen during turn +2 −1',
    'Deleted gone.txt seen during turn −1',
    'Added shell.txt seen during turn +1',
    'Modified a.png seen during turn',
    'Deleted cell-gone.txt seen during turn −1',
    'Added cell.txt seen during turn +1',
    'Modified b.png seen during turn',
    'Added by-subagent.txt subagent +1',
    'Added by-side.txt side chat +1',
  ]
  await expect.poll(() => listed(page)).toEqual(rows)
  expect(await button(page, 'Files').getAttribute('aria-description')).toBe('10')
  expect([git(project, 'for-each-ref'), git(folder, 'diff', '--cached')]).toEqual([refs, ''])

  await openFile(page, 'b.png')
  await desk.api.command(chat.id, '/compact')
  await desk.restart()
  await page.reload()
  await expect.poll(() => viewer(page).innerText()).toContain('48 × 16')
  await button(page, 'Close the file').click()
  await expect.poll(() => listed(page)).toEqual(rows)

  await page.getByLabel('Changes to show').selectOption('1')
  await expect.poll(() => listed(page)).toEqual([rows[0], 'Modified app.js agent +1 −1'])
  await openFile(page, 'app.js')
  await expect.poll(() => viewer(page).locator('del, ins').allInnerTexts()).toEqual(['two', 'three'])
  await button(page, 'Side by side').click()
  await expect.poll(() => viewer(page).locator('.dd-diff-row:has(del):has(ins)').count()).toBe(1)
  await viewer(page).locator('ins').selectText()
  await button(page, 'Quote the selected lines').click()
  await expect.poll(() => composer(page).inputValue()).toContain('app.js:2\n```js\nthree\n```')
  await page.getByLabel('Changes to show').selectOption('')
  await openFile(page, 'a.png', 'Diff')
  const widthOf = (side) =>
    viewer(page)
      .getByAltText(side)
      .evaluate((image: HTMLImageElement) => image.naturalWidth)
  await expect.poll(async () => [await widthOf('Before'), await widthOf('After')]).toEqual([64, 48])
  await openFile(page, 'gone.txt')
  await expect.poll(() => viewer(page).locator('del').allInnerTexts()).toEqual(['x'])
})

test('the open file follows the disk and keeps its place, and its lines can be found and quoted', async () => {
  const chat = await desk.newChat(desk.repo())
  await chat.run(
    write(
      'doc.md',
      numbered(200, (n) => `Paragraph ${n}.\n`),
    ),
    write(
      'code.ts',
      numbered(900, (n) => `const n${n} = ${n}`),
    ),
  )
  const folder = await chat.folder()
  const page = await desk.open({ chat: chat.id })
  await openFiles(page)
  await openFile(page, 'doc.md')
  const article = viewer(page).locator('article')
  await article.getByText('Paragraph 200.').waitFor()
  await article.evaluate((element) => element.scrollTo(0, 3000))
  await chat.run(edit('doc.md', 'Paragraph 90.', 'By a tool.'))
  await article.getByText('By a tool.').waitFor()
  await chat.run(bash(`sed -i 's/Paragraph 91/By sed/' doc.md`))
  await article.getByText('By sed.').waitFor()
  expect(await article.evaluate((element) => element.scrollTop)).toBe(3000)
  await page.reload()
  await expect.poll(() => article.evaluate((element) => element.scrollTop)).toBe(3000)

  await openFile(page, 'code.ts')
  await viewer(page).locator('.cm-line .dd-keyword').first().waitFor()
  await button(page, 'Go to line').click()
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.type('500\n')
  const line = viewer(page).locator('.cm-line', { hasText: 'const n500 =' })
  await line.waitFor()
  await page.keyboard.press('Shift+ArrowDown')
  await page.keyboard.press('Shift+ArrowDown')
  await button(page, 'Quote the selected lines').click()
  await expect
    .poll(() => composer(page).inputValue())
    .toContain('code.ts:500-501\n```ts\nconst n500 = 500\nconst n501 = 501\n```')

  const { y } = (await line.boundingBox())!
  const code = join(folder, 'code.ts')
  writeFileSync(code, `// one\n// two\n${readFileSync(code, 'utf8').replace('n499 = 499', 'byTheUser')}`)
  await viewer(page).getByText('byTheUser').waitFor()
  await expect.poll(async () => (await line.boundingBox())!.y).toBe(y)
  await expect.poll(() => fileRows(page).last().innerText()).toContain('+902')

  await button(page, 'Find').click()
  await page.keyboard.type('n880\n')
  await viewer(page).locator('.cm-searchMatch-selected').waitFor()
  await expectAccessible(page)
  await page.keyboard.type('x')
  await viewer(page).getByText('No results').waitFor()
  await page.keyboard.press('Escape')
  await button(page, 'Wrap lines').click()
  await viewer(page).locator('.cm-lineWrapping').waitFor()
  await button(page, 'Copy path').click()
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(code)
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()])
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'code.ts',
    readFileSync(code, 'utf8'),
  ])
  await button(page, 'Fullscreen').click()
  expect((await viewer(page).boundingBox())!.width).toBe(page.viewportSize()!.width)
  await page.keyboard.press('Escape')
  await page.keyboard.press('Escape')
  await viewer(page).waitFor({ state: 'detached' })
  await page.keyboard.press('ArrowDown')
  await article.waitFor()
})

test('a revert takes only what is ticked, tells the agent even after a restart, and can be undone', async () => {
  const chat = await desk.newChat(desk.repo({ 'a.txt': 'a\r\n', 'b.txt': 'b\n', 'c.txt': 'c\n' }))
  await chat.run(
    [read('a.txt'), read('b.txt')],
    write('a.txt', 'agent a'),
    write('b.txt', 'agent b'),
    write('new.txt', 'n'),
    bash('rm c.txt'),
  )
  const folder = await chat.folder()
  const disk = () =>
    ['a', 'b', 'c', 'new']
      .map((name) => join(folder, `${name}.txt`))
      .map((path) => existsSync(path) && readFileSync(path, 'utf8'))
  const page = await desk.open({ chat: chat.id })
  await openFiles(page)
  await expect.poll(() => fileRows(page).count()).toBe(4)
  writeFileSync(join(folder, 'b.txt'), 'mine')
  const dialog = page.getByRole('dialog')
  await page.getByLabel('Changes to show').selectOption('1')

  await button(page, 'Revert this turn').click()
  await dialog
    .getByRole('group', { name: /^Changed since/ })
    .getByText('b.txt')
    .waitFor()
  await dialog
    .getByRole('group', { name: /^Only seen/ })
    .getByText('c.txt')
    .waitFor()
  await expectAccessible(page)
  await button(dialog, 'Revert (2)').click()
  await expect.poll(disk).toEqual(['a\r\n', 'mine', false, false])
  await dialog.waitFor({ state: 'detached' })
  await desk.restart()
  await page.reload()
  const { requests } = await chat.turn('Go on.')
  expect(requests[0].messages.map(textOf).join('\n')).toMatch(/The user reverted .*"new.txt", "a.txt"/)

  await button(page, 'Revert this turn').click()
  await dialog.getByLabel('b.txt').check()
  await dialog.getByLabel('c.txt').check()
  await button(dialog, 'Revert (2)').click()
  await expect.poll(disk).toEqual(['a\r\n', 'b\n', 'c\n', false])
  for (const expected of [
    ['a\r\n', 'mine', false, false],
    ['agent a', 'mine', false, 'n'],
  ]) {
    await dialog.waitFor({ state: 'detached' })
    await button(page, 'Undo').click()
    await button(dialog, 'Undo (2)').click()
    await expect.poll(disk).toEqual(expected)
  }
})
