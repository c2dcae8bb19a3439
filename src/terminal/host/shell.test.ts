import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { until } from '../../../dev/driver/until.ts'
import { setUpTerminals, shows } from '../../../tests/support/terminals.ts'
import { Screen } from './screen.ts'

const pathOf = (name: string) => spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim()

/** Each sets the prompt and a variable, as only the shell's login files can. */
const USER_FILES = {
  bash: { '.bash_profile': "PS1='$ '\nset -u\nMINE=yes\nHISTCONTROL=ignoreboth\nPROMPT_COMMAND='LAST=$?;'\n" },
  zsh: {
    '.zshenv': 'MINE=y\nskip_global_compinit=1\n',
    '.zprofile': 'MINE+=es\n',
    '.zshrc': "PS1='$ '\nsetopt nounset\n",
  },
  fish: {
    '.config/fish/config.fish': "status is-login; and set MINE yes\nfunction fish_prompt; echo '$ '; end\n",
    // Without this folder fish starts to read every manual page.
    '.local/share/fish/generated_completions/none': '',
  },
}

async function session(name: keyof typeof USER_FILES) {
  const desk = await setUpTerminals(pathOf(name), USER_FILES[name])
  const size = { cols: 60, rows: 20 }
  const tab = await desk.terminals.open({ chat: 'chat', size })
  const viewer = new Screen(size, { reply() {}, colours() {}, moved() {} })
  tab.watch(desk.scope, (output) => viewer.write(output))
  async function run(line: string) {
    await shows(tab, /\$ *$/)
    const count = viewer.commands.all.length
    tab.write(`${line}\r`)
    const command = await until(line, () => viewer.commands.all[count]?.end && viewer.commands.all[count], 20_000)
    return { ...command, output: viewer.commands.output(command), row: viewer.text().split('\n')[command.typed.line] }
  }
  return { ...desk, tab, viewer, run }
}

test.for(['bash', 'zsh', 'fish'] as const)('%s reports commands and folders', async (name, { skip }) => {
  skip(!pathOf(name), `${name} is not installed.`)
  skip(process.platform === 'darwin' && pathOf(name) === '/bin/bash', 'Apple’s bash gets no integration.')
  const { tab, viewer, run, folder, home } = await session(name)
  expect(await run('echo $MINE 100%41 你好')).toMatchObject({
    text: 'echo $MINE 100%41 你好',
    row: expect.stringMatching(/^\$ echo/),
    output: 'yes 100%41 你好',
    exitCode: 0,
    cwd: folder,
  })
  tab.write('\r')
  await run('cd sub*')
  const sub = join(folder, 'sub 100%41')
  expect(await run("sh -c 'echo no; exit 7'")).toMatchObject({ exitCode: 7, output: 'no', cwd: sub })
  expect(tab.info).toMatchObject({ cwd: sub, shell: name, outside: false })
  expect((await run("env | grep -cE '^(DEVDESK_[SEZ]|ZDOTDIR|ENV=)|__devdesk'")).output).toBe('0')
  expect(viewer.commands.all).toHaveLength(4)
  for (const [file, content] of Object.entries(USER_FILES[name])) {
    expect(readFileSync(join(home, file), 'utf8')).toBe(content)
  }
})

test('bash stays the user’s login shell, and a command that its history skips is still marked', async ({ skip }) => {
  skip(process.platform === 'darwin', 'Apple’s bash gets no integration.')
  const { run, home } = await session('bash')
  await run('false')
  expect(await run('false')).toMatchObject({ text: 'false', exitCode: 1 })
  expect((await run('echo $LAST')).output).toBe('1')
  expect((await run(' echo hidden')).text).toMatch(/echo hidden$/)
  expect((await run('shopt -q login_shell && ! shopt -qo posix')).exitCode).toBe(0)
  expect((await run('echo "$HISTFILE"')).output).toBe(join(home, '.bash_history'))
})
