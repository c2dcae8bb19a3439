/** The browser half of Files: a header button, a tab, and a way to open any file. The rest loads on demand. */
import { Files as FilesIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { defineFeature } from '../../platform/client/feature.ts'
import { HeaderButton } from '../../platform/client/kit/controls.tsx'
import { onDemand } from '../../platform/client/kit/guarded.tsx'
import { column, isShown, useLayout } from '../../platform/client/panels/layout.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import { remote, updateView, type Place } from './state.ts'

export interface FileViewer {
  /** Shows any file in a chat's Files tab. A relative path resolves against `cwd`, by default the chat's folder. */
  open(chat: string, path: string, options?: Partial<Place> & { cwd?: string }): Promise<void>
}

const text = defineText({ en: { files: 'Files' }, zh: { files: '文件' } })
const TAB = { kind: 'files' }

function Button({ chat }: { chat: string }): ReactNode {
  return (
    <HeaderButton
      label={useText(text)('files')}
      icon={<FilesIcon />}
      pressed={isShown(useLayout(chat), TAB)}
      count={remote.useFeed('count', chat).value}
      onClick={() => column.toggle(chat, TAB)}
    />
  )
}

function Title(): ReactNode {
  return (
    <>
      <FilesIcon />
      {useText(text)('files')}
    </>
  )
}

export const files = defineFeature({
  id: 'files',
  start({ panels }): FileViewer {
    panels.headerButton({ id: 'files', order: 20, Component: Button })
    panels.tabKind({ ...TAB, Title, Body: onDemand(async () => (await import('./panel.tsx')).Panel) })
    return {
      async open(chat, given, { cwd, line, column: at } = {}) {
        const path = await remote.call('locate', { chat, path: given, cwd })
        updateView(chat, { path, mode: line ? 'source' : undefined, place: line ? { line, column: at } : undefined })
        column.show(chat, TAB)
      },
    }
  },
})
