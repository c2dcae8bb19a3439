import { defineSettings } from '../platform/settings.ts'

export const settings = defineSettings({
  title: { en: 'Files', zh: '文件' },
  about: {
    en: 'Every file that a chat changed, with previews, diffs and a revert that can be undone.',
    zh: '列出对话更改过的所有文件，可预览、查看差异，并可撤销地还原。',
  },
  fields: {
    keepMegabytes: {
      type: 'integer',
      default: 2048,
      min: 64,
      max: 100_000,
      label: { en: 'Space for earlier versions (MB)', zh: '历史版本占用空间（MB）' },
      help: {
        en: 'Past this, the oldest copies are removed, and those changes can no longer be compared or reverted.',
        zh: '超出后会删除最旧的副本，对应的更改将无法再比较或还原。',
      },
    },
  },
})
