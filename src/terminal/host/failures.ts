/** What the terminal refuses, and why. */
import { Failure } from '../../platform/failure.ts'
import { MAX_INPUT_BYTES } from '../limits.ts'

export const noTab = (id: string): Failure =>
  new Failure(404, 'no-terminal', { en: `There is no terminal ${id}.`, zh: `找不到终端 ${id}。` })

export const idTaken = (id: string): Failure =>
  new Failure(409, 'terminal-exists', { en: `Terminal ${id} exists already.`, zh: `终端 ${id} 已存在。` })

export const notRunning = (): Failure =>
  new Failure(409, 'not-running', { en: 'Nothing is running in this terminal.', zh: '此终端中没有正在运行的程序。' })

export const noFolder = (folder: string): Failure =>
  new Failure(404, 'no-folder', { en: `The folder ${folder} does not exist.`, zh: `文件夹 ${folder} 不存在。` })

export const cannotStart = (program: string, cause: string): Failure =>
  new Failure(400, 'cannot-start', { en: `${program} could not start: ${cause}`, zh: `无法启动 ${program}：${cause}` })

export const tooMany = (limit: number): Failure =>
  new Failure(429, 'too-many-terminals', {
    en: `The limit of ${limit} terminals is reached. Close one first.`,
    zh: `已达到 ${limit} 个终端的上限，请先关闭一个。`,
  })

export const inputTooLarge = (): Failure =>
  new Failure(413, 'input-too-large', {
    en: `Input is limited to ${MAX_INPUT_BYTES >> 20} MB at a time.`,
    zh: `单次输入不能超过 ${MAX_INPUT_BYTES >> 20} MB。`,
  })

export const shellInForeground = (): Failure =>
  new Failure(409, 'shell-in-foreground', {
    en: 'No job is running, so SIGKILL would hit the shell itself. End the terminal instead.',
    zh: '当前没有任务在运行，SIGKILL 会终止 Shell 本身。请改为结束该终端。',
  })
