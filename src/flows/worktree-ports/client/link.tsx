/** A link to whatever listens on a worktree's `PORT`. */
import { Globe } from 'lucide-react'
import type { ReactNode } from 'react'
import { Tooltip } from '../../../platform/client/kit/controls.tsx'
import { connect } from '../../../platform/client/remote.ts'
import { defineText, useText } from '../../../platform/client/text.ts'
import type { Subject } from '../../../worktree/client/extensions.ts'
import type { api } from '../protocol.ts'

const remote = connect<typeof api>('worktree-ports')
const text = defineText({
  en: {
    port: 'Port {first}',
    about: 'Open localhost:{first}. Ports {first}–{last} belong to this worktree: see $PORT.',
  },
  zh: { port: '端口 {first}', about: '打开 localhost:{first}。端口 {first}–{last} 属于此工作树，见 $PORT。' },
})
const LOOK = { textDecoration: 'none', verticalAlign: 'top' }

function Link({ path }: { path: string }): ReactNode {
  const t = useText(text)
  const range = remote.useFeed('range', path).value
  return (
    range && (
      <Tooltip label={t('about', { ...range })} side="top">
        <a
          className="dd-wt-link"
          style={LOOK}
          href={`http://localhost:${range.first}/`}
          target="_blank"
          rel="noreferrer"
        >
          <Globe />
          {t('port', { ...range })}
        </a>
      </Tooltip>
    )
  )
}

export function PortLink({ worktree }: Subject): ReactNode {
  return worktree.state === 'ready' && <Link path={worktree.path} />
}
