import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openFile, openFiles, viewer } from '../dev/driver/files.ts'
import { writeFiles } from '../dev/driver/folders.ts'
import { bash } from '../dev/driver/model.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
const MEDIA = join(import.meta.dirname, 'fixtures/media')
const media = Object.fromEntries(readdirSync(MEDIA).map((name) => [name, readFileSync(join(MEDIA, name))]))

/** A page whose list holds these files. */
async function showing(files) {
  const chat = await desk.newChat(desk.repo())
  await chat.run(bash(`cp -r '${desk.folder(files)}'/. .`))
  const folder = await chat.folder()
  const page = await desk.open({ chat: chat.id })
  await openFiles(page)
  return { page, folder, says: (text) => expect.poll(() => viewer(page).innerText()).toMatch(text) }
}

test('images, PDF, audio and video show inline, and other files get a clear message', async () => {
  const { page, folder, says } = await showing({
    ...media,
    'data.zip': Buffer.from('PK\x03\x04\0\0'),
    'broken.png': 'not a picture',
    'wide.txt': Buffer.from('\uFEFF你好\r\nworld', 'utf16le'),
    'gbk.txt': Buffer.from('c4e3bac3', 'hex'),
    pipe: '',
  })
  for (const type of ['png', 'jpg', 'gif', 'webp', 'avif', 'svg', 'bmp', 'ico', 'tiff', 'heic']) {
    await openFile(page, `red.${type}`)
    const red = viewer(page)
      .getByAltText(`red.${type}`)
      .evaluate(async (image: HTMLImageElement) => {
        await image.decode()
        const canvas = new OffscreenCanvas(8, 8).getContext('2d')!
        canvas.drawImage(image, 0, 0)
        const [r, g] = canvas.getImageData(4, 4, 1, 1).data
        return r > 200 && g < 60
      })
    expect([type, await red]).toEqual([type, true])
  }
  for (const name of Object.keys(media).filter((each) => /^(tone|clip)/.test(each))) {
    await openFile(page, name)
    const time = viewer(page)
      .getByLabel(name)
      .evaluate(async (player: HTMLMediaElement) => {
        player.currentTime = 0.5
        await new Promise((resolve, reject) => Object.assign(player, { onseeked: resolve, onerror: reject }))
        return player.currentTime
      })
    expect([name, await time]).toEqual([name, 0.5])
  }
  await openFile(page, 'page.pdf')
  const showsRed = async () =>
    page.evaluate(
      async (png) => {
        const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob())
        const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')!
        canvas.drawImage(image, 0, 0)
        return new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer).includes(0xff0000ff)
      },
      (await viewer(page).locator('iframe').screenshot()).toString('base64'),
    )
  await expect.poll(showsRed, { interval: 250 }).toBe(true)

  await openFile(page, 'data.zip')
  await says(/no preview\.\s+application\/zip · 6 B/)
  await openFile(page, 'broken.png')
  await says('cannot show this file')
  await openFile(page, 'wide.txt')
  await says('你好\nworld')
  await openFile(page, 'gbk.txt')
  await viewer(page).getByLabel('Encoding').selectOption('gb18030')
  await says('你好')
  await openFile(page, 'pipe')
  rmSync(join(folder, 'pipe'))
  await says('does not exist')
  execFileSync('mkfifo', [join(folder, 'pipe')])
  await says('named pipe')
})

test('a document runs no script with DSH’s origin, and reaches the web only when asked', async () => {
  const hits: string[] = []
  let connections = 0
  const server = createServer((request, response) => response.end(String(hits.push(request.url!)))).on(
    'connection',
    () => connections++,
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const web = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const script = `localStorage.ran = 1`
  const markup = `<script>${script}</script><img src="x" onerror="${script}"><a href="javascript:${script}">trap</a>
<link rel="preconnect" href="${web}"><link rel="stylesheet" href="${web}/css"><iframe src="${web}/frame"></iframe>
<p style="background: url(${web}/style)">styled</p><video poster="${web}/poster"></video><img srcset="${web}/set 1x">`
  const { page, folder, says } = await showing({
    'img/红 色.png': media['red.png'],
    'docs/a.md': `---\ntitle: A\n---\n# Title\n\n![near](<../img/红 色.png>) ![far](${web}/image) [next](b.mdx) [code](../app.js#L2)\n\n- [x] done\n\n\`\`\`js\nconst a = 1\n\`\`\`\n\n${markup}`,
    'docs/b.mdx': `import { Card } from './card'\n\n<Card>\n\n## Inside\n\n</Card>\n`,
    'page.html': `<!doctype html><meta http-equiv="refresh" content="0;${web}/refresh"><link rel="stylesheet" href="look.css">
      <h1>Hello</h1><img alt="near" src="img/红 色.png">${markup}<script src="app.js"></script>`,
    'look.css': 'h1 { color: rgb(1, 2, 3) }',
    'app.js': `document.querySelector('h1').textContent = 'Origin ' + origin\n// second line\n`,
    'art.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="${script}"><image href="${web}/svg"/></svg>`,
  })
  const width = (image) => expect.poll(() => image.evaluate((element) => element.naturalWidth)).toBe(64)

  await openFile(page, 'docs/a.md')
  await width(viewer(page).getByAltText('near'))
  await viewer(page).locator('pre .dd-keyword').first().waitFor()
  await viewer(page).getByRole('checkbox', { name: 'done' }).waitFor()
  await viewer(page).getByText('trap').click()
  await viewer(page).getByRole('link', { name: 'next' }).click()
  await viewer(page).getByRole('heading', { name: 'Inside' }).waitFor()
  await openFile(page, 'art.svg')
  await says('9 × 9')
  await openFile(page, 'page.html')
  const frame = viewer(page).frameLocator('iframe')
  await width(frame.getByAltText('near'))
  await expect
    .poll(() => frame.getByText('Hello').evaluate((title) => getComputedStyle(title).color))
    .toBe('rgb(1, 2, 3)')
  const direct = await page.context().newPage()
  for (const name of ['page.html', 'art.svg', 'docs/a.md']) {
    await direct.goto(`${desk.url}/devdesk/files/raw${folder}/${name}`)
    expect(await direct.locator('body').innerText()).toContain(script)
  }
  await direct.close()
  expect([hits, connections]).toEqual([[], 0])

  await openFile(page, 'docs/a.md')
  await viewer(page).getByRole('button', { name: 'Load web images (1)' }).click()
  await expect.poll(() => hits).toEqual(['/image'])
  await viewer(page).getByRole('link', { name: 'code' }).click()
  await expect.poll(() => viewer(page).locator('.cm-activeLine').innerText()).toBe('// second line')

  writeFiles(folder, { 'page.html': `<h1>Hello</h1><script src="app.js"></script>` })
  await openFile(page, 'page.html', 'Preview')
  await viewer(page).getByRole('button', { name: 'Allow scripts and network' }).click()
  await frame.getByText('Origin null').waitFor()
  expect(await page.evaluate(() => localStorage.ran)).toBeUndefined()
})
