import { defineSettings } from '../platform/settings.ts'

export const terminalSettings = defineSettings({
  title: { en: 'Terminal', zh: '终端' },
  about: {
    en: 'A shell under the composer, in the chat’s folder. It runs with your rights, outside the agent’s sandbox.',
    zh: '输入框下方的 Shell，位于对话的文件夹中。它以你的权限运行，不在智能体的沙箱内。',
  },
  fields: {
    shell: {
      type: 'text',
      default: '',
      label: { en: 'Shell', zh: 'Shell' },
      help: { en: 'The program that new tabs run.', zh: '新标签页运行的程序。' },
      placeholder: { en: 'Your login shell', zh: '你的登录 Shell' },
    },
    integration: {
      type: 'boolean',
      default: true,
      label: { en: 'Shell integration', zh: 'Shell 集成' },
      help: {
        en: 'Marks each command in new bash, zsh and fish tabs. None of your files is edited.',
        zh: '在新的 bash、zsh 和 fish 标签页中标记每条命令，不会修改你的任何文件。',
      },
    },
    theme: {
      type: 'choice',
      default: 'auto',
      label: { en: 'Colours', zh: '配色' },
      options: {
        auto: { en: 'Follow DSH', zh: '跟随 DSH' },
        light: { en: 'Light', zh: '浅色' },
        dark: { en: 'Dark', zh: '深色' },
      },
    },
    fontFamily: {
      type: 'text',
      default: '',
      label: { en: 'Font', zh: '字体' },
      placeholder: { en: 'DSH’s code font', zh: 'DSH 的代码字体' },
    },
    fontSize: { type: 'integer', default: 13, min: 8, max: 32, label: { en: 'Font size', zh: '字号' } },
    copyOnSelect: { type: 'boolean', default: true, label: { en: 'Copy on select', zh: '选中即复制' } },
    renderer: {
      type: 'choice',
      default: 'auto',
      label: { en: 'Drawing', zh: '绘制方式' },
      options: {
        auto: { en: 'GPU where there is one', zh: '有 GPU 时使用 GPU' },
        gpu: { en: 'Always WebGL', zh: '始终使用 WebGL' },
        dom: { en: 'Never WebGL', zh: '从不使用 WebGL' },
      },
    },
    screenReader: {
      type: 'boolean',
      default: false,
      label: { en: 'Screen reader support', zh: '屏幕阅读器支持' },
      help: { en: 'Announces output, and slows heavy output.', zh: '朗读输出；大量输出时会变慢。' },
    },
  },
})
