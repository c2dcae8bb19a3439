import { setTimeout as sleep } from 'node:timers/promises'
import { assert } from 'chai'
import { until } from '../../../dev/driver/until.ts'
import type { PtyPort } from '../../../src/dsh/ports/host/pty.ts'
import type { HostContract } from '../contract.ts'

async function start(port: PtyPort, cwd: string, argv: string[], graceMs = 2000) {
  const chunks: Uint8Array[] = []
  const spec = { argv, cwd, env: { MY_TOKEN: 'given' }, type: 'xterm-256color', cols: 91, rows: 17, graceMs }
  const pty = await port.spawn({ ...spec, onOutput: (bytes) => chunks.push(Buffer.from(bytes)) })
  const text = () => Buffer.concat(chunks).toString()
  return { pty, text, sees: (pattern: RegExp) => until(String(pattern), () => pattern.exec(text())) }
}

export default {
  async 'runs a program with its type, size and folder, and without credentials'({ ports, world }) {
    const folder = world.folder({}, '-a 目录')
    const script =
      'echo "$TERM $(stty size) $PWD $MY_TOKEN [$DEEPSEEK_API_KEY]"; read x; echo "$x $(stty size)"; exit 4'
    const { pty, text, sees } = await start(ports.pty, folder, ['sh', '-c', script])
    await sees(/\n/)
    assert.equal(text(), `xterm-256color 17 91 ${folder} given []\r\n`)
    pty.resize(50, 9)
    pty.write(Buffer.from('你好\r'))
    assert.deepEqual(await pty.exited, { exitCode: 4, signal: null })
    assert.include(text(), '你好 9 50')
    pty.write(Buffer.from('late'))
    pty.resize(10, 10)
    await pty.terminate()
    assert.match(await start(ports.pty, folder, ['no-such-program']).then(() => 'started', String), /no-such-program/)
  },

  async 'a pause holds the program, and its last output is never lost'({ ports, world }) {
    const folder = world.folder()
    const lines = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\r\n`).join('')
    const flood = await start(ports.pty, folder, ['seq', '300000'])
    flood.pty.pause()
    assert.equal(await Promise.race([flood.pty.exited, sleep(300, 'held')]), 'held')
    flood.pty.resume()
    await flood.pty.exited
    assert.isTrue(flood.text() === lines(300_000))

    const short = await start(ports.pty, folder, ['seq', '2000'])
    short.pty.pause()
    await Promise.race([short.pty.exited, sleep(600)])
    short.pty.resume()
    await short.pty.exited
    assert.equal(short.text(), lines(2000))
  },

  async 'signals the foreground job, and ends an idle shell without using the grace'({ ports, world }) {
    const { pty, sees } = await start(ports.pty, world.folder(), ['bash', '--norc', '-i'], 600_000)
    pty.write(Buffer.from(`sh -c 'echo "job $$"; exec sleep 100'; echo "status $?"\r`))
    const [, job] = await sees(/job (\d+)/)
    assert.equal(await pty.foreground(), Number(job))
    assert.equal(await pty.signal('SIGTERM'), Number(job))
    await sees(/status 143/)
    await pty.terminate()
    assert.throws(() => process.kill(pty.pid, 0))
  },

  async 'kills what outlasts the grace, and a program that is its own foreground'({ ports, world }) {
    const script = 'trap "" TERM HUP; sleep 100 & echo ready; wait'
    const stubborn = await start(ports.pty, world.folder(), ['sh', '-c', script], 200)
    await stubborn.sees(/ready/)
    await stubborn.pty.terminate()
    await stubborn.pty.exited
    assert.throws(() => process.kill(stubborn.pty.pid, 0))

    const { pty, sees } = await start(ports.pty, world.folder(), ['sh', '-c', script])
    await sees(/ready/)
    assert.equal(await pty.signal('SIGKILL'), pty.pid)
    assert.deepEqual(await pty.exited, { exitCode: null, signal: 'SIGKILL' })
  },
} satisfies HostContract
