import { defineSettings } from '../platform/settings.ts'

export const sideChatSettings = defineSettings({
  title: { en: 'Side chats', zh: '侧边对话' },
  about: {
    en: 'Ask anything beside a running chat with /btw, without disturbing it.',
    zh: '用 /btw 在运行中的对话旁边提问，不会打扰它。',
  },
  fields: {
    context: {
      type: 'choice',
      default: 'full',
      label: { en: 'A new side chat starts with', zh: '新侧边对话的初始上下文' },
      help: {
        en: 'A digest is about the last 10 messages. Choose it if your provider has no prefix cache.',
        zh: '摘要约为最近 10 条消息。如果模型服务没有前缀缓存，请选择摘要。',
      },
      options: {
        full: { en: 'The whole conversation', zh: '完整对话' },
        digest: { en: 'A digest', zh: '摘要' },
      },
    },
  },
})
