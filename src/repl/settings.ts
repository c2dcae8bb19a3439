import { defineSettings, type SettingsOf } from '../platform/settings.ts'

export const replSettings = defineSettings({
  title: { en: 'Persistent REPL', zh: '持久 REPL' },
  about: {
    en: 'In PTC mode, run_code keeps its variables between calls and across restarts, inside the chat’s sandbox.',
    zh: '在 PTC 模式下，run_code 的变量在多次调用和重启之间保留，并在对话的沙箱内运行。',
  },
  fields: {
    timeoutSeconds: {
      type: 'integer',
      default: 120,
      min: 1,
      max: 86_400,
      label: { en: 'Time limit of a cell (seconds)', zh: '单元时间上限（秒）' },
      help: {
        en: 'Waiting for a tool or an approval does not count. A cell that runs out of time keeps its variables.',
        zh: '等待工具或审批的时间不计入。超时的单元会保留其变量。',
      },
    },
    totalSeconds: {
      type: 'integer',
      default: 3600,
      min: 1,
      max: 86_400,
      label: { en: 'Time limit including tools (seconds)', zh: '含工具调用的时间上限（秒）' },
    },
    heapMb: {
      type: 'integer',
      default: 1024,
      min: 64,
      max: 65_536,
      label: { en: 'Heap limit (MB)', zh: '堆内存上限（MB）' },
      help: { en: 'Applies when a chat’s kernel next starts.', zh: '在对话的内核下次启动时生效。' },
    },
    outputChars: {
      type: 'integer',
      default: 30_000,
      min: 1000,
      max: 1_000_000,
      label: { en: 'Output limit of a cell (characters)', zh: '单元输出上限（字符）' },
      help: { en: 'Longer output keeps its start and its end.', zh: '更长的输出只保留开头和结尾。' },
    },
    snapshotMb: {
      type: 'integer',
      default: 256,
      min: 1,
      max: 1024,
      label: { en: 'Snapshot limit (MB)', zh: '快照上限（MB）' },
      help: {
        en: 'A variable that does not fit is named as lost after a restart.',
        zh: '放不下的变量会在重启后被标明为已丢失。',
      },
    },
    storageMb: {
      type: 'integer',
      default: 4096,
      min: 16,
      max: 1_048_576,
      label: { en: 'Disk space for all snapshots (MB)', zh: '全部快照的磁盘空间（MB）' },
      help: {
        en: 'Snapshots of earlier turns go first, then the chats that were used longest ago.',
        zh: '先删除较早轮次的快照，再删除最久未使用的对话的快照。',
      },
    },
    idleSeconds: {
      type: 'integer',
      default: 900,
      min: 1,
      max: 604_800,
      label: { en: 'Idle time before a kernel sleeps (seconds)', zh: '内核休眠前的空闲时间（秒）' },
      help: {
        en: 'Its variables are saved, and its timers and child processes end.',
        zh: '变量会被保存，定时器和子进程会结束。',
      },
    },
    cordisToolsEnabled: {
      type: 'boolean',
      default: false,
      label: { en: 'Cordis tools in PTC mode', zh: '在 PTC 模式下启用 Cordis 工具' },
      help: {
        en: 'Needs shell-level trust: the agent can run code inside DSH itself, outside any sandbox.',
        zh: '需要 Shell 级别的信任：智能体可以在 DSH 自身内部、任何沙箱之外运行代码。',
      },
    },
  },
})

export type ReplSettings = SettingsOf<typeof replSettings>

export const MB = 1024 * 1024
