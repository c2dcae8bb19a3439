import { defineSettings, type SettingsOf } from '../platform/settings.ts'

export const settings = defineSettings({
  title: { en: 'Worktree', zh: '工作树' },
  about: {
    en: 'Each new chat works in a git worktree and on a branch of its own.',
    zh: '每个新对话都在自己的 git 工作树和分支中工作。',
  },
  fields: {
    newChats: {
      type: 'boolean',
      default: true,
      label: { en: 'Give new chats a worktree', zh: '为新对话创建工作树' },
      help: { en: 'The same switch as "Worktree" in the composer.', zh: '与输入框中的“工作树”开关相同。' },
    },
    baseBranch: {
      type: 'text',
      default: '',
      label: { en: 'Base branch', zh: '基础分支' },
      placeholder: { en: 'Automatic', zh: '自动' },
      help: {
        en: "If empty: main, master, the remote's default branch, then the current branch.",
        zh: '留空时依次尝试 main、master、远程默认分支、当前分支。',
      },
    },
    location: {
      type: 'choice',
      default: 'home',
      label: { en: 'Location', zh: '位置' },
      options: {
        home: { en: 'In the DSH home', zh: 'DSH 主目录' },
        project: { en: 'In the project (.dsh/worktrees)', zh: '项目内（.dsh/worktrees）' },
      },
    },
    fetchTimeoutMs: {
      type: 'integer',
      default: 20_000,
      min: 100,
      max: 600_000,
      label: { en: 'Fetch timeout (ms)', zh: '获取超时（毫秒）' },
    },
    cwd: {
      type: 'text',
      default: '',
      label: { en: 'Default repository for the HTTP API', zh: 'HTTP API 的默认仓库' },
      placeholder: { en: 'Where DSH was started', zh: 'DSH 的启动目录' },
    },
    debug: {
      type: 'boolean',
      default: false,
      label: { en: 'Log failures of background steps', zh: '记录后台步骤的失败' },
    },
  },
})

export type Settings = SettingsOf<typeof settings>
