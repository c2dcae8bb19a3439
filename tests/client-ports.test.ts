/** Every browser port's contract, in the real page, with a probe served in place of our entry point. */
import { beforeAll, expect, test } from 'vitest'
import { forBrowser } from '../dev/build/bundlers.ts'
import { say } from '../dev/driver/browser.ts'
import { bundleProbe, checksOf } from './contracts/load.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
let probe: string
beforeAll(async () => {
  probe = await bundleProbe('client', forBrowser)
})

test.each(await checksOf('client'))('%s: %s', async (port, check) => {
  const project = desk.folder()
  const chat = await desk.newChat(project)
  await chat.turn('Hello.')
  const page = await desk.open({
    chat: chat.id,
    prepare: (fresh) =>
      fresh.route('**/devdesk/assets/client-*.js', (route) =>
        route.fulfill({ body: probe, contentType: 'text/javascript' }),
      ),
  })
  const world = {
    api: desk.api,
    newChat: async (options) => (await desk.newChat(project, options)).id,
    turn: (id, text, replies) =>
      desk
        .chat(id)
        .turn(text, replies)
        .then(() => {}),
    send: (id, text, replies) => desk.chat(id).send(text, replies),
    say: (text) => say(page, text),
  }
  await page.exposeFunction('askWorld', (path: string[], args) =>
    path.reduce((value, name) => value[name], world)(...args),
  )
  expect(await page.evaluate((args) => globalThis.runCheck(...args), [port, check, { chat: chat.id, project }])).toBe(
    '',
  )
})
