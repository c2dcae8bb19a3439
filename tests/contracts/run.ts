/** Declares the contracts as tests, against whichever DSH the driver starts. */
import { afterAll, beforeAll, expect, test } from 'vitest'
import { forBrowser, forNode } from '../../dev/build/bundlers.ts'
import { say } from '../../dev/driver/browser.ts'
import { cookieFor } from '../../dev/driver/generation.ts'
import { startHost, type Host } from '../../dev/driver/host.ts'
import { setUpDesk } from '../support/desk.ts'
import { withProbe } from '../support/probe.ts'
import { bundleProbe, checksOf } from './load.ts'

/** `without` names the contracts to leave out. */
export async function testHostContracts(without: string[] = []) {
  let host: Host
  beforeAll(async () => {
    host = await startHost({ stock: true, ...withProbe(await bundleProbe('host', forNode)) })
    // The probe serves the model on that port instead, so that checks can script it.
    await host.model.close()
  })
  afterAll(() => host?.close())

  test.each(await checksOf('host', without))('%s: %s', async (port, check) => {
    const { url, home, scratch } = host
    const response = await fetch(`${url}/probe`, {
      method: 'POST',
      body: JSON.stringify({ port, check, url, home, scratch, cookie: cookieFor(url) }),
    })
    expect([response.status, await response.text()]).toEqual([200, ''])
  })
}

/** A probe is served in place of our entry point. */
export async function testClientContracts(without: string[] = []) {
  const desk = setUpDesk()
  let probe: string
  beforeAll(async () => {
    probe = await bundleProbe('client', forBrowser)
  })

  test.each(await checksOf('client', without))('%s: %s', async (port, check) => {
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
}
