/** The nodes of a chat's transcript, as far as both generations agree on them. */

export interface ChatNode {
  anchorSeq: number
  kind: string
  /** Only on 0.2. */
  location?: { turn?: { turn: number } }
  data: {
    source?: { note?: unknown }
    closing?: { finalNode: { messageId?: string }; blocks: { kind: string; text?: string }[] } | null
  }
}

export interface Transcript {
  order: readonly string[]
  nodes: { get(key: string): ChatNode | undefined }
}

export const ANSWER_ACTIONS = 'conversation.chat.assistant-actions'

/** False for what a chat has inherited, and for our notes to its model. */
export function isOwn(node: ChatNode | undefined, start: number): boolean {
  return node !== undefined && node.anchorSeq >= start && !(node.kind === 'context' && node.data.source?.note)
}

/** The text of the answer that ended a turn. */
export function answerOf({ order, nodes }: Transcript, messageId: string): string | undefined {
  const closingOf = (key = ''): ChatNode['data']['closing'] => nodes.get(key)?.data.closing
  const closing = closingOf(order.findLast((key) => closingOf(key)?.finalNode.messageId === messageId))
  return closing?.blocks.map((block) => (block.kind === 'text' ? block.text : '')).join('')
}
