/** A `path:line` in the terminal opens in the viewer at that line. */
import { files } from '../../../files/client/index.tsx'
import { defineFeature } from '../../../platform/client/feature.ts'
import { connect } from '../../../platform/client/remote.ts'
import { terminal } from '../../../terminal/client/index.tsx'
import type { api } from '../protocol.ts'

const id = 'open-path'
/** The host is asked only about a line that could hold a line number. */
const NUMBERED = /[:(]\d| line \d/

export const openPath = defineFeature({
  id,
  uses: { terminal, files },
  start({ scope, uses }) {
    uses.terminal.addLinkProvider(scope, async (text, { chat, cwd }) => {
      const links = NUMBERED.test(text) ? await connect<typeof api>(id).call('links', { chat, cwd, text }) : []
      return links.map((link) => ({ ...link, open: () => uses.files.open(chat, link.path, link) }))
    })
  },
})
