/**
 * After {jobs/jobs,sandbox/sandbox}/src/index.ts and subprocess/subprocess-local/src/terminal.ts. The confinement and the
 * pseudo-terminals are real: they are the pinned DSH's, behind the signatures of 0.2.
 */
import { execFile } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT } from '../../../dev/paths.js'
import { withWritable } from '../../../src/dsh/common/host/sandbox-grants.ts'

const { resolve } = createRequire(realpathSync(join(ROOT, 'dev/host/node_modules/@deepseek-ai/dsh/package.json')))
const pinned = (name: string) => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href)

function provideJobs(ctx) {
  const jobs = new Map()
  const owned = (id: string, caller: string) => (jobs.get(id).owner === caller ? jobs.get(id) : undefined)
  ctx.provide('jobs', {
    start(label: string, owner: string, run) {
      const job = {
        id: `job-${jobs.size}`,
        label,
        owner,
        status: 'running',
        stop: new AbortController(),
        done: undefined,
      }
      job.done = run(job.stop.signal).then(() => (job.status = 'killed'))
      return jobs.set(job.id, job).get(job.id).id
    },
    list: (caller: string) => [...jobs.values()].filter(({ owner }) => owner === caller),
    kill: (id: string, caller: string) => owned(id, caller).stop.abort(),
    wait: (id: string, _timeoutMs: number, caller: string) => owned(id, caller).done,
  })
}

export async function provideProcesses(ctx) {
  provideJobs(ctx)
  const inner = new (await pinned('cordis')).Context()
  for (const name of ['dsh-sandbox-local', 'dsh-subprocess-local']) await inner.plugin((await pinned(name)).default, {})
  ctx.provide('sandbox', {
    async confine(argv: string[], { additionalWritableRoots = [], ...policy }) {
      const confined = inner.get('sandbox').confine(argv, policy)
      if (policy.mode !== 'workspace-write' || additionalWritableRoots.length === 0) return confined
      return { ...confined, argv: withWritable(confined.argv, argv.length, additionalWritableRoots) }
    },
  })
  ctx.provide('subprocess', {
    resolveExecutable: (...args) => inner.get('subprocess').resolveExecutable(...args),
    spawn: ({ argv: [program, ...args], env, ...options }) => ({
      done: new Promise((done) =>
        execFile(program, args, { ...options, env: { ...process.env, ...env } }, (_error, out, err) => done(out + err)),
      ),
    }),
    async spawnTerminal(spec) {
      if (!spec.terminalType) throw new Error('terminalType is required')
      const handle = await inner.get('subprocess').spawnTerminal(spec)
      return Object.assign(handle, { resize: async (cols: number, rows: number) => handle.terminal.resize(cols, rows) })
    },
  })
}
