// Gets the toolchain, then runs a task of cli.ts with it. Plain JavaScript with no imports from npm: it runs on Node 20.
import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { CACHE, ROOT } from './paths.js'

const NODE_FROM_NPM = 'node@24.24.0'
const [task = 'start', ...args] = process.argv.slice(2)
const windows = process.platform === 'win32'

/** @param {string} command @param {string[]} argv */
const succeeds = (command, argv, cwd = ROOT) =>
  spawnSync(command, argv, { cwd, stdio: ['ignore', 2, 2], shell: windows }).status === 0

/** Whether DSH runs on this Node: `^22.19.0 || >=24`. @param {string} node */
function suits(node) {
  const version = spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout ?? ''
  const [major = 0, minor = 0] = version.slice(1).split('.').map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

function findNode() {
  const [conda, npm] = [join(CACHE, 'node-conda'), join(CACHE, 'node-npm')]
  const exe = windows ? 'node.exe' : 'node'
  const installed = () =>
    [process.execPath, join(conda, windows ? '' : 'bin', exe), join(npm, 'node_modules/node/bin', exe)].find(suits)
  if (installed()) return installed()
  console.error(`Node ${process.versions.node} is too old for DSH. Installing Node 24 in ${CACHE}`)
  if (succeeds('micromamba', ['create', '-y', '-q', '-p', conda, '-c', 'conda-forge', 'nodejs=24'])) return installed()
  mkdirSync(npm, { recursive: true })
  writeFileSync(join(npm, 'package.json'), JSON.stringify({ private: true, allowScripts: { node: true } }))
  succeeds('npm', ['install', '--prefix', npm, '--no-audit', '--no-fund', NODE_FROM_NPM], npm)
  return installed()
}

/** Installs a folder's dependencies unless they already match its lockfile. @param {string} lockfile @param {string} command @param {string[]} argv */
function install(lockfile, command, argv) {
  const folder = dirname(lockfile)
  const stamp = join(folder, 'node_modules', '.devdesk-lock')
  const hash = createHash('sha256').update(readFileSync(lockfile)).digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return
  if (!succeeds(command, argv, folder)) throw new Error(`"${command} ${argv.join(' ')}" failed in ${folder}.`)
  writeFileSync(stamp, hash)
}

const node = findNode()
if (!node) throw new Error('Could not install Node 24. Put Node 22.19 or 24 on PATH and try again.')
process.env.PATH = [dirname(node), join(ROOT, 'node_modules', '.bin'), process.env.PATH].join(delimiter)

// `prepare` runs inside an install, which has just fetched the dependencies.
if (task !== 'prepare')
  install(join(ROOT, 'package-lock.json'), 'npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'])
if (['start', 'test', 'bench', 'stress'].includes(task) && !process.env.DSH_BIN) {
  install(join(ROOT, 'dev/host/pnpm-lock.yaml'), 'pnpm', [
    'install',
    '--frozen-lockfile',
    '--config.confirm-modules-purge=false',
  ])
}

const child = spawn(node, [join(ROOT, 'dev/cli.ts'), task, ...args], { stdio: 'inherit' })
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
  process.on(signal, () => child.kill(signal))
child.on('exit', (code) => process.exit(code ?? 1))
