/** What the model receives in and around side chats. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { bash, call, runCode, textOf } from '../dev/driver/model.ts'
import { cachedText, newSide } from '../dev/driver/side-chats.ts'
import { processes } from '../dev/driver/processes.ts'
import { until } from '../dev/driver/until.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
const sideCall = (name, input) => desk.call('side-chat', name, input)
const toMain = (text) => call('send_to_main', { text })
const toSide = (text, childId?) => call('send_to_side', { text, childId })
const userTexts = (request) => request.messages.filter(({ role }) => role === 'user').map(textOf)
const heard = (chat, text) => until(`"${text}"`, () => chat.requests().find((it) => userTexts(it).includes(text)))
const count = (request, text) => request.raw.split(text).length - 1
const logged = async (chat, type) => (await desk.api.log(chat.id)).filter((event) => event.type === type)

async function family(options = {}) {
  const main = await desk.newChat(desk.folder(), options)
  await main.turn('The main task.')
  return { main, side: await newSide(desk, main) }
}

/** Starts a turn whose tool call lasts until `finish` is called. */
async function inSlowTool(chat, wrap = bash) {
  const folder = await chat.folder()
  await chat.send('Run the slow job.', [
    wrap('echo x >> runs; until [ -e go -o ! -e runs ]; do sleep 0.02; done; echo result-$((6*7))'),
  ])
  await until('the tool to start', () => existsSync(join(folder, 'runs')))
  return async () => {
    writeFileSync(join(folder, 'go'), '')
    await chat.idle()
    return readFileSync(join(folder, 'runs'), 'utf8')
  }
}

describe('context', () => {
  const inCell = (command) => runCode(`return await tools.bash(${JSON.stringify(bash(command).args)})`)

  test.for([
    ['standard', false],
    ['PTC', true],
  ])("a %s parent's request is a prefix of its side chat's, in its first tool call and when idle", async ([, ptc]) => {
    const main = await desk.newChat(desk.repo(), { ptc })
    const finish = await inSlowTool(main, ptc ? inCell : bash)
    await main.send('Queued for the main chat.')

    const side = await newSide(desk, main)
    const [first, ...more] = (await side.turn('What is it doing?')).requests
    const inherited = cachedText(main.requests().at(-1))
    expect(cachedText(first).slice(0, inherited.length)).toBe(inherited)
    expect(cachedText(first).length - inherited.length).toBeLessThan(2000)
    expect(textOf(first.messages.findLast(({ role }) => role === 'tool'))).toContain('still running')
    expect(first.raw).toContain('conversation is background')
    expect(first.raw).not.toContain('Queued for the main chat.')
    expect([side.id.slice(0, 4), await side.folder(), more]).toEqual(['btw-', await main.folder(), []])

    expect(await finish()).toBe('x\n')
    await heard(main, 'Queued for the main chat.')
    await main.idle()
    expect(main.requests().at(-1).raw).not.toContain('What is it doing?')
    const [later] = (await (await newSide(desk, main)).turn('And now?')).requests
    const whole = cachedText(main.requests().at(-1))
    expect(cachedText(later).slice(0, whole.length)).toBe(whole)
  })

  test('it is caught up once on what the parent did meanwhile, within a bound', async () => {
    const { main, side } = await family()
    await side.turn('First question.')
    await main.run(bash('seq 1 8000; echo result-$((6*7))'))
    const [second] = (await side.turn('Second question.')).requests
    const note = userTexts(second).at(-2)
    expect(note).toMatch(/^Meanwhile in the main chat[^]*result-42/)
    expect(note.length).toBeLessThan(4200)
    const [third] = (await side.turn('Third question.')).requests
    expect([count(third, 'Meanwhile in'), count(third, 'You are now side chat')]).toEqual([1, 1])
  })

  test('its role comes back after compaction', async () => {
    const { side } = await family()
    for (const number of [1, 2, 3]) await side.turn(`Long question ${number}.`, ['word '.repeat(2000)])
    await desk.api.command(side.id, '/compact')
    const [request] = (await side.turn('After compaction.')).requests
    expect(request.raw).not.toContain('Long question 1.')
    expect(count(request, 'You are now side chat')).toBe(1)
  })

  test('its role is in the retry of a request that overflowed the window', async () => {
    const { side } = await family()
    for (const number of [1, 2]) await side.turn(`Long question ${number}.`, ['word '.repeat(2000)])
    const overflow = ({ raw }) =>
      raw.includes('Long question 1.')
        ? Promise.reject(new Error('This exceeds the maximum context length.'))
        : 'It fits.'
    const { requests } = await side.turn('One too many.', [overflow])
    expect(requests.map((request) => count(request, 'You are now side chat'))).toEqual([1, 1])
    expect(requests[1].raw).not.toContain('Long question 1.')
  })

  test("the parent's goal does not become its own", async () => {
    const main = await desk.newChat(desk.folder())
    await main.run(call('create_goal', { objective: 'Ship the kettle', max_goal_rounds: 1 }))
    const [goal] = await (await newSide(desk, main)).run(call('get_goal'))
    expect(goal).toBe('{"goal":null}')
    expect((await logged(main, 'goal/change')).length).toBeGreaterThan(0)
  })

  test('a digest has the last messages and the permission, and older facts can be searched for', async () => {
    await desk.configure('side-chat', { context: 'digest' })
    onTestFinished(() => desk.configure('side-chat', { context: 'full' }))
    const main = await desk.newChat(desk.folder())
    await main.run(bash('echo the-port-is-$((8000+123))'))
    for (let turn = 10; turn < 40; turn++) await main.turn(`Filler ${turn}.`)
    await desk.api.command(main.id, '/permission read-only')

    const side = await newSide(desk, main)
    const { requests, results } = await side.turn('Which port?', [
      call('read_chat', { find: 'THE-PORT' }),
      bash('touch x'),
    ])
    const digest = userTexts(requests[0]).find((text) => text.includes('latest messages'))
    expect(digest.match(/Filler \d+/g)).toEqual([35, 36, 37, 38, 39].map((turn) => `Filler ${turn}`))
    expect(requests[0].raw).not.toContain('the-port-is')
    expect(results[0]).toContain('the-port-is-8123')
    expect(existsSync(join(await main.folder(), 'x'))).toBe(false)
  })

  test('a parent that nearly fills its window gets a digest', async () => {
    const { promptTokens } = desk.model
    const main = await desk.newChat(desk.folder())
    await main.turn('Hello.')
    const [{ data }] = await logged(main, 'request/context')
    desk.model.promptTokens = () => Math.round(data.contextWindow * 0.78)
    await main.turn('A huge conversation.').finally(() => (desk.model.promptTokens = promptTokens))
    const [request] = (await (await newSide(desk, main)).turn('So?')).requests
    expect(request.raw).toContain('- user: A huge conversation.')
    expect(request.messages.map(({ role }) => role)).not.toContain('assistant')
  })

  test('it starts on the model selected in the parent, and changing its own changes nothing else', async () => {
    const models = (chat) => desk.api.rpc('session.models', { sessionId: chat.id })
    const select = (chat, choice) => desk.api.rpc('session.selectModel', { sessionId: chat.id, ...choice })
    const main = await desk.newChat(desk.folder())
    await main.turn('Hello.')
    const { current: used, groups } = await models(main)
    const other = groups.flatMap((group) => group.models).find(({ id }) => id !== used.model)
    const picked = { provider: used.provider, model: other.id, reasoningEffort: 'off' }
    await select(main, picked)
    onTestFinished(() => select(main, used))

    const side = await newSide(desk, main)
    expect((await models(side)).current).toEqual(picked)
    expect((await side.turn('One.')).requests[0].model).toBe(other.id)
    await select(side, used)
    for (const name of ['close', 'reopen']) await sideCall(name, { id: side.id })
    expect((await side.turn('Two.')).requests[0].model).toBe(used.model)
    expect((await models(main)).current).toEqual(picked)
    expect((await models(await desk.newChat(desk.folder()))).current).toEqual(picked)
  })

  test.for(['full', 'digest'])(
    "with %s context it has a copy of the variables as of the parent's last finished cell",
    async (context) => {
      await desk.configure('side-chat', { context })
      onTestFinished(() => desk.configure('side-chat', { context: 'full' }))
      const main = await desk.newChat(desk.folder(), { ptc: true })
      await main.run(runCode('const seen = new Map([["by", "first"]]); const who = () => seen.get("by")'))
      const finish = await inSlowTool(main, (command) =>
        runCode(`seen.set("by", "running"); ${inCell(command).args.code}`),
      )

      const side = await newSide(desk, main)
      const [copied] = await side.run(runCode('const before = who(); seen.set("by", "side"); return `<${before}>`'))
      expect(copied).toContain('<first>')
      await finish()
      expect(await main.run(runCode('return who()'))).toEqual(['running'])
    },
  )

  test('the tools add at most 1,000 bytes to a request, and leave with the feature', async () => {
    const main = await desk.newChat(desk.folder())
    const size = async (text) => {
      const [{ tools, messages }] = (await main.turn(text)).requests
      return Buffer.byteLength(JSON.stringify([tools, messages[0]]))
    }
    const on = await size('With.')
    await desk.configure('side-chat', { enabled: false })
    onTestFinished(() => desk.configure('side-chat', { enabled: true }))
    expect(on - (await size('Without.'))).toSatisfy((bytes) => bytes > 300 && bytes <= 1000)
  })
})

describe('passing results', () => {
  test("a finding waits for the parent's tool call, and a retry adds nothing", async () => {
    const main = await desk.newChat(desk.folder())
    const finish = await inSlowTool(main)
    const side = await newSide(desk, main)
    const results = [
      ...(await side.run(toMain('It is DNS.'), toMain('It is DNS.'))),
      ...(await side.run(toMain('It is DNS.'))),
    ]
    expect(results.map((result) => result.split(' ')[0])).toEqual(['Queued', 'Already', 'Already'])
    for (const _attempt of [1, 2]) await sideCall('handOver', { id: side.id, text: 'Edited.', key: 'one' })
    expect(main.requests()).toHaveLength(1)

    await finish()
    const last = await heard(main, `[side chat ${side.id}] Edited.`)
    expect(userTexts(last).filter((text) => text.startsWith('[side chat'))).toEqual([
      `[side chat ${side.id}] It is DNS.`,
      `[side chat ${side.id}] Edited.`,
    ])
    expect(last.raw).toContain('result-42')
  })

  test("the main chat reaches its latest or a named side chat, and nobody else's", async () => {
    const { main, side: older } = await family()
    const newer = await newSide(desk, main)
    const stranger = await family()
    await main.run(toSide('To the latest.'), toSide('To the named.', older.id))
    await heard(newer, '[main thread] To the latest.')
    await heard(older, '[main thread] To the named.')

    const id = stranger.side.id
    expect(await main.run(toSide('x', id), call('read_chat', { childId: id }), toMain('x'), toSide(' '))).toEqual([
      expect.stringContaining('has no side chat'),
      expect.stringContaining('has no side chat'),
      expect.stringContaining('not a side chat'),
      expect.stringContaining('The text is empty'),
    ])
    expect(await older.run(toSide('x', newer.id))).toEqual([expect.stringContaining('use send_to_main')])
    expect(stranger.side.requests()).toEqual([])
  })

  test('the main agent can list and read its side chats, and sees nothing of them before', async () => {
    const { main, side } = await family()
    await side.turn('Why is it slow?', ['The index is missing.'])
    const { requests, results } = await main.turn('What did the side chat find?', [
      call('read_chat'),
      call('read_chat', { childId: side.id }),
    ])
    expect(requests[0].raw).not.toMatch(/index is missing|it slow/)
    expect(results).toEqual([
      `${side.id} (open): Why is it slow?`,
      '- user: Why is it slow?\n- assistant: The index is missing.\nIt is idle.',
    ])
  })

  test('an exchange with no human in it stops at ten messages, until the user writes', async () => {
    const { main, side } = await family()
    desk.model.script('[main thread] ping', [toMain('pong')])
    desk.model.script('] pong', [toSide('ping')])
    await main.run(toSide('ping'))
    await until('the refusal', () => main.requests().at(-1).raw.includes('10 messages have passed'))
    await Promise.all([main.idle(), side.idle()])
    expect(userTexts(side.requests().at(-1)).filter((text) => text === '[main thread] ping')).toHaveLength(5)
    expect(await main.run(toSide('Thanks.'))).toEqual([`Queued for side chat ${side.id}.`])
  })
})

describe('lifetime', () => {
  test('closing stops it and its jobs, spares the parent, and holds until it is reopened', async () => {
    const { main, side } = await family()
    const folder = await main.folder()
    const finish = await inSlowTool(main)
    const sleeper = `sleep 600.${process.pid}`
    const jobRuns = () => processes().some(({ command }) => command.includes(sleeper))
    const job = call('bash', { ...bash(`touch job; ${sleeper}`).args, run_in_background: true })
    await side.send('Wait for ever.', [job, bash('touch waiting; sleep 600')])
    await until('the side chat to wait', () => ['waiting', 'job'].every((name) => existsSync(join(folder, name))))
    await side.send('Queued behind it.')
    expect(jobRuns()).toBe(true)
    await sideCall('close', { id: side.id })
    await expect.poll(jobRuns).toBe(false)
    await finish()
    expect(main.requests().at(-1).raw).toContain('result-42')

    const asked = side.requests().length
    expect(await main.run(toSide('x', side.id), toSide('x'))).toEqual([
      expect.stringContaining('is closed'),
      expect.stringContaining('no open side chat'),
    ])
    await expect(sideCall('handOver', { id: side.id, text: 'x', key: 'k' })).rejects.toMatchObject({ status: 409 })
    await side.turn('Anybody there?')
    expect(side.requests()).toHaveLength(asked)

    await sideCall('reopen', { id: side.id })
    const [request] = (await side.turn('Back again.')).requests
    expect(request.raw).toContain('Wait for ever.')
    expect(request.raw).not.toContain('Queued behind it.')
  })

  test('commands at once make one side chat, and each text arrives once', async () => {
    const main = await desk.newChat(desk.folder())
    await Promise.all(['/btw one?', '/side two?', '/btw'].map((line) => desk.api.command(main.id, line)))
    const side = desk.chat((await sideCall('open', { chat: main.id })).id)
    await until('both answers', () => side.requests().length === 2)
    expect(
      userTexts(side.requests()[1])
        .filter((text) => text.endsWith('?'))
        .sort(),
    ).toEqual(['one?', 'two?'])
    expect(main.requests()).toEqual([])
  })

  test('a promoted side chat is listed, drops its role and outlives its parent', async () => {
    const { main, side } = await family()
    await expect(sideCall('promote', { id: side.id })).rejects.toMatchObject({ code: 'side-chat-empty' })
    for (const text of ['Worth keeping.', 'Second.', 'Third.']) await side.turn(text)
    const listed = desk.chat(await sideCall('promote', { id: side.id }))
    await desk.api.rpc('workspace.archiveSession', { sessionId: main.id })

    const { items, archivedSessionIds } = await desk.api.rpc('workspace.list')
    expect(items.find(({ sessionIds }) => sessionIds.includes(main.id)).sessionIds).toContain(listed.id)
    expect([side.id, listed.id].map((id) => archivedSessionIds.includes(id))).toEqual([true, false])
    expect((await logged(listed, 'session/title')).at(-1).data.title).toBe('Worth keeping.')
    await listed.turn('Carry on.')
    const [request] = (await listed.turn('And on.')).requests
    expect([count(request, 'Third.'), count(request, 'no longer a side chat')]).toEqual([1, 1])
    await expect(sideCall('reopen', { id: side.id })).rejects.toMatchObject({ status: 404 })
  })

  test('after a crash, history, tools and closures are intact, and a delivery wakes a sleeping chat', async () => {
    const { main, side } = await family()
    const closed = await newSide(desk, main)
    const [before] = (await side.turn('Before the crash.')).requests
    await sideCall('close', { id: closed.id })
    await main.turn('The parent went on.')
    await desk.restart('SIGKILL')

    const [after] = (await side.turn('After the crash.', [toMain('Still here.')])).requests
    expect(cachedText(after).startsWith(cachedText(before))).toBe(true)
    expect([after.model, count(after, 'You are now side chat')]).toEqual([before.model, 1])
    expect(after.raw).toContain('- user: The parent went on.')
    await heard(main, `[side chat ${side.id}] Still here.`)
    expect(await main.run(toSide('x', closed.id))).toEqual([expect.stringContaining('is closed')])
  })
})
