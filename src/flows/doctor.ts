/** `/devdesk doctor`: what was found of DSH and what is running, as text for a bug report. */
import { execFile } from 'node:child_process'
import { homedir, release } from 'node:os'
import { promisify } from 'node:util'
import { version } from '../../package.json'
import { Failure } from '../platform/failure.ts'
import type { Diagnosis, Inspector } from '../platform/host/feature.ts'
import type { Status } from '../platform/runtime.ts'

const describe = (status: Status): string => {
  if (!('reason' in status)) return status.state
  const why = { unavailable: 'DSH lacks ', waiting: 'needs ', failed: '' }[status.state]
  return `${status.state}: ${why}${status.reason}`
}

function section(title: string, rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([name]) => name.length))
  return rows.length === 0 ? [] : ['', title, ...rows.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`)]
}

async function gitVersion(): Promise<string> {
  try {
    return (await promisify(execFile)('git', ['--version'], { timeout: 5000 })).stdout.replace('git version', '').trim()
  } catch {
    return 'not found'
  }
}

/** Settings are left out, since they hold paths and commands. So is the user's name, where it is in a path. */
async function report({ ports, statuses, page, problems }: Diagnosis, dsh = 'unknown'): Promise<string> {
  const states = (of: Diagnosis['statuses']): [string, string][] =>
    Object.entries(of).map(([id, status]) => [id, describe(status)])
  const text = [
    `dsh-devdesk ${version}`,
    `DSH ${dsh}`,
    `Node ${process.versions.node}, git ${await gitVersion()}, ${process.platform} ${release()} ${process.arch}`,
    ...section('Features', states(statuses)),
    ...section(
      'Capabilities',
      Object.entries(ports).map(([name, lacks]) => [name, lacks ? `missing: ${lacks}` : 'found']),
    ),
    ...section('Not running in the page', states(page)),
    ...section(
      'Problems',
      problems.map(({ en }) => ['-', en]),
    ),
  ].join('\n')
  return homedir().length > 1 ? text.replaceAll(homedir(), '~') : text
}

export const doctor: Inspector<'about' | 'commands'> = {
  id: 'doctor',
  ports: ['about', 'commands'],
  start({ ports, diagnose }) {
    ports.commands.add({
      name: 'devdesk',
      description: {
        en: 'Check dsh-devdesk against this DSH, for a bug report',
        zh: '检查 dsh-devdesk 与此 DSH 的兼容情况，供报告问题使用',
      },
      hint: { en: 'doctor', zh: 'doctor' },
      async run({ text }) {
        if (text !== 'doctor' && text !== '')
          throw new Failure(400, 'usage', { en: 'Usage: /devdesk doctor', zh: '用法：/devdesk doctor' })
        return report(diagnose(), await ports.about.version())
      },
    })
  },
}
