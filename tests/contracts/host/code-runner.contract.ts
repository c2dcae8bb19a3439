import { assert } from 'chai'
import { call, runCode } from '../../../dev/driver/model.ts'
import type { Cell, CodeRunner } from '../../../src/dsh/ports/host/code-runner.ts'
import type { HostContract } from '../contract.ts'

/** Echoes each cell. `fail` fails, and `read` reads a file through a tool. An edit appends to the latest cell. */
function echoRunner() {
  const seen = { cells: [] as Cell[], expected: [] as string[] }
  const runner: CodeRunner = {
    wording: { tool: 'OUR TOOL', code: 'OUR CODE', guide: 'OUR GUIDE $&' },
    editTool: {
      name: 'append',
      description: 'Appends.',
      parameters: { type: 'object', properties: { text: { type: 'string' } } },
      async revise({ text }, latest) {
        if (!text || !latest) throw new Error('Refused.')
        return { ...latest, code: latest.code + text, view: {} }
      },
    },
    expect: (chat) => void seen.expected.push(chat),
    async run(cell) {
      // A host that allows no direct call of the edit tool turns one into this cell.
      const [, edit] = /^return await tools\.append\((.*)\)$/.exec(cell.code) ?? []
      if (edit)
        return cell.callTool('append', JSON.parse(edit)).then(
          () => ({ output: '' }),
          ({ message }) => ({ output: '', error: { kind: 'exception', message } }),
        )
      seen.cells.push(cell)
      if (cell.code.endsWith('fail')) return { output: 'printed', error: { kind: 'exception', message: 'It failed.' } }
      if (cell.code !== 'read') return { output: `ran ${cell.code}` }
      return { output: JSON.stringify(await cell.callTool('read', { file_path: 'a.txt' })) }
    },
  }
  return { runner, ...seen }
}

export default {
  async 'a runner gets the cells and words the prompt, until it leaves'({ ports: { codeRunner }, scope, world }) {
    const folder = world.folder({ 'a.txt': 'content' })
    const [chat, standard] = [await world.newChat(folder, { ptc: true }), await world.newChat(folder)]
    const prompt = ({ requests: [{ messages, tools }] }) => JSON.stringify([messages[0], tools])
    const [stock, stockStandard] = [prompt(await chat.turn('One.')), prompt(await standard.turn('One.'))]
    const { runner, cells, expected } = echoRunner()
    codeRunner.takeOver(runner)

    const turn = await chat.turn('Two.', [runCode('read'), runCode('fail'), call('glob', { pattern: '*' })])
    for (const words of Object.values(runner.wording)) assert.include(prompt(turn), words)
    assert.include(turn.results[0], 'content')
    assert.match(turn.results[1], /^Error: .*It failed\.[^]*printed/)
    assert.equal(turn.results[2], 'ran return await tools.glob({"pattern":"*"})')
    assert.strictEqual(cells[0].tools, cells[1].tools)
    assert.containsAllKeys(
      cells[0].tools.find(({ name }) => name === 'read'),
      ['description', 'parameters', 'returns'],
    )
    assert.equal(prompt(await standard.turn('Two.')), stockStandard)
    assert.deepEqual([...new Set(expected)], [chat.id])
    assert.deepEqual([codeRunner.writesCells(chat.id), codeRunner.writesCells(standard.id)], [true, false])

    await scope.close()
    const after = await chat.turn('Three.', [runCode('return 1 + 1')])
    assert.equal(prompt(after), stock)
    assert.deepEqual(after.results, ['2'])
  },

  async 'an edit builds on the latest cell, failed or edited, in a fork too'({ ports: { codeRunner }, world }) {
    const { runner, cells } = echoRunner()
    codeRunner.takeOver(runner)
    const chat = await world.newChat(world.folder(), { ptc: true })
    const append = (text?: string) => call('append', { text })
    const { results, requests } = await chat.turn('Go.', [runCode('a'), append('fail'), append(), append('b')])
    assert.match(results[1], /^Error: .*It failed/)
    assert.match(results[2], /^Error: (code run failed \(exception\): )?Refused/)
    assert.equal(results[3], 'ran afailb')
    assert.lengthOf(new Set(requests.map(({ messages, tools }) => JSON.stringify([messages[0], tools]))), 1)
    assert.equal(
      cells[2].tools.some(({ name }) => name === 'append'),
      cells[2].spellEdit({}).includes('tools.append'),
    )

    await chat.run(call('run_code', { code: 'undescribed' }))
    const past = codeRunner.cellsOf(chat.id)
    assert.deepEqual(
      past.filter(({ ran }) => ran).map(({ code, seq }) => [code, seq]),
      cells.map(({ code, seq }) => [code, seq]),
    )
    assert.deepEqual(codeRunner.cellsOf(chat.id, past[2].seq), past.slice(2))
    assert.isAbove(codeRunner.positionOf(chat.id), past[3].seq)
    const fork = world.chat(await world.api.forkChat(chat.id))
    assert.deepEqual(await fork.run(append('!')), ['ran undescribed!'])
  },
} satisfies HostContract
