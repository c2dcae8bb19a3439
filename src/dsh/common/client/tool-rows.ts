import { createElement, useState, type ComponentType } from 'react'
import type { ToolCallView, ToolRowsPort } from '../../ports/client/tool-rows.ts'
import type { Adapter } from '../adapter.ts'
import { sharedModule } from './shared-modules.ts'
import { fillSlot } from './slots.ts'

type Block =
  // On 0.2 a call whose arguments are still streaming may have none yet.
  | { argsRaw?: string }
  | {
      call: { argsRaw: string } | null
      content: { text?: string }[]
      isError: boolean
      error?: { code: string }
      meta?: { view?: unknown }
    }

const USED = ['DisclosureRow', 'StateDot'] as const
const primitives = (): Record<(typeof USED)[number], ComponentType<Record<string, unknown>>> =>
  sharedModule('@deepseek-ai/dsh-client-ui-primitives') as never

function viewOf(block: Block): ToolCallView {
  if (!('content' in block)) return { state: 'running', input: block.argsRaw ?? '', output: '' }
  return {
    state: block.error?.code === 'interrupted' ? 'stopped' : block.isError ? 'failed' : 'done',
    input: block.call?.argsRaw ?? '',
    output: block.content.map(({ text }) => text ?? '').join('\n'),
    view: block.meta?.view,
  }
}

const Row: ToolRowsPort['Row'] = ({ state, icon, title, summary, children }) => {
  const [open, setOpen] = useState(false)
  const { DisclosureRow, StateDot } = primitives()
  const mark = state === 'failed' ? 'error' : state === 'stopped' && 'warning'
  const props = {
    icon: mark ? createElement(StateDot, { state: mark }) : icon,
    title,
    open,
    expandable: true,
    expandOnRowClick: true,
    keepContentWhenOpen: true,
    collapsedContent: summary,
    onToggle: () => setOpen(!open),
  }
  return createElement(DisclosureRow, props, children)
}

export const toolRows: Adapter<ToolRowsPort> = {
  needs: ['slots.inject', 'slots.register'],
  check: () => USED.find((name) => !primitives()[name]),
  open: (ctx, scope) => ({
    Row,
    add: (tool, Component) =>
      fillSlot(ctx, scope, { name: 'tool.call.toolview', key: tool }, ({ block }: { block: Block }) =>
        createElement(Component, { call: viewOf(block) }),
      ),
  }),
}
