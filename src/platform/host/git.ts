/** Runs the real git: by argument list, never prompting, with no hooks and no fsmonitor. */
import { devNull } from 'node:os'
import { Failure } from '../failure.ts'
import { runProgram } from './program-runner.ts'

export interface GitOptions {
  cwd: string
  /**
   * Names the repository outright, so that git follows no `.git` or `commondir` pointer.
   * Required wherever an agent can write to the work tree.
   */
  repo?: { gitDir: string; commonDir?: string; workTree?: string }
  env?: Record<string, string>
  input?: string | Uint8Array
  signal?: AbortSignal
  timeoutMs?: number
  /** Exit codes besides 0 that are an answer and not a failure. */
  allow?: number[]
  maxBytes?: number
  /** Receives what git prints on standard error as it comes, for progress. */
  onStderr?: (text: string) => void
}

export interface GitResult {
  code: number
  stdout: Buffer
  stderr: string
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024
const MAX_STDERR_CHARS = 16 * 1024
const SAFE_CONFIG = ['-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor=false']
/** Inherited from a hook or a shell, these would point git at another repository. */
const LOCATORS =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)$/

function environment({ repo, env }: GitOptions): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATORS.test(name))),
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    GIT_EDITOR: ':',
    GIT_OPTIONAL_LOCKS: '0',
    LANGUAGE: 'en',
    GIT_DIR: repo?.gitDir,
    GIT_COMMON_DIR: repo?.commonDir,
    GIT_WORK_TREE: repo?.workTree,
    ...env,
  }
}

/** Rejects with a `Failure` whose code is `git-failed`, `git-timeout`, `git-output` or `git-missing`, or with the signal's reason. */
export async function runGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd, input, signal, timeoutMs, allow = [], maxBytes = MAX_OUTPUT_BYTES } = options
  const name = `git ${args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c') ?? ''}`
  signal?.throwIfAborted()
  const stop = new AbortController()
  const abort = (): void => stop.abort(signal?.reason)
  const late = { en: `${name} did not finish in ${timeoutMs} ms.`, zh: `${name} 未在 ${timeoutMs} 毫秒内完成。` }
  const timer =
    timeoutMs === undefined ? undefined : setTimeout(() => stop.abort(new Failure(504, 'git-timeout', late)), timeoutMs)
  signal?.addEventListener('abort', abort)
  let stderr = ''
  const program = { command: 'git', args: [...SAFE_CONFIG, ...args], cwd, env: environment(options), input, maxBytes }
  const { code, stdout, tooLong, error } = await runProgram(program, stop.signal, (text) => {
    stderr = (stderr + text).slice(-MAX_STDERR_CHARS)
    options.onStderr?.(text)
  })
  clearTimeout(timer)
  signal?.removeEventListener('abort', abort)

  stop.signal.throwIfAborted()
  if (error?.code === 'ENOENT')
    throw new Failure(424, 'git-missing', {
      en: `git is not installed, or ${cwd} does not exist.`,
      zh: `未安装 git，或 ${cwd} 不存在。`,
    })
  if (tooLong)
    throw new Failure(413, 'git-output', {
      en: `${name} printed over ${maxBytes} bytes.`,
      zh: `${name} 的输出超过 ${maxBytes} 字节。`,
    })
  if (code !== null && (code === 0 || allow.includes(code))) return { code, stdout, stderr }
  const cause = error?.message ?? (stderr.trim() || `exit code ${code}`)
  throw new Failure(
    409,
    'git-failed',
    { en: `${name} failed: ${cause}`, zh: `${name} 失败：${cause}` },
    { code, stderr },
  )
}

/** What git prints, as text without its last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  const { stdout } = await runGit(args, options)
  return stdout.toString().replace(/\n$/, '')
}

/** The records of a command run with `-z`. */
export async function gitRecords(args: string[], options: GitOptions): Promise<string[]> {
  const { stdout } = await runGit(args, options)
  return stdout.toString().split('\0').slice(0, -1)
}

/** What `git config` lists for `args`. Of a key that is set twice, the last value counts. */
export async function gitSettings(args: string[], options: GitOptions): Promise<Map<string, string>> {
  const rows = await gitRecords(['config', '-z', ...args], options)
  return new Map(
    rows.map((row) => {
      const [key = '', ...lines] = row.split('\n')
      return [key, lines.join('\n')]
    }),
  )
}
