/** A chat's conversation as its view should see it: without what it inherited, and never as a blank "new chat". */
import type { Source } from '../../../common/client/chats.ts'
import { isOwn } from '../../../common/client/transcript.ts'
import type { Conversation } from './renderer.ts'

export function ownHistory(source: Source<Conversation>, start: number): Source<Conversation> {
  let last: { whole: Conversation; own: Conversation } | undefined

  function derive(whole: Conversation): Conversation {
    const { order, nodes } = whole.chat
    // The view re-renders its list when this changes identity, which streamed text alone must not cause.
    const ownOrder =
      last?.whole.chat.order === order ? last.own.chat.order : order.filter((key) => isOwn(nodes.get(key), start))
    const oldest = nodes.get(order[0] ?? '')?.anchorSeq ?? 0
    return {
      ...whole,
      chat: { ...whole.chat, order: ownOrder },
      hasMore: whole.hasMore && oldest > start,
      blank: false,
      composerPhase: 'active',
      // What is loading may be all inherited, and a notice for it would only flicker.
      openState: whole.openState === 'loading' ? 'cold' : whole.openState,
    }
  }

  return {
    subscribe: (listener) => source.subscribe(listener),
    getSnapshot() {
      const whole = source.getSnapshot()
      if (last?.whole !== whole) last = { whole, own: derive(whole) }
      return last.own
    },
  }
}
