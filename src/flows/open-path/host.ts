/** Tells the page which parts of a terminal's line name a place in a file. */
import { files } from '../../files/host/index.ts'
import { defineFeature } from '../../platform/host/feature.ts'
import { terminal } from '../../terminal/host/index.ts'
import { findPlaces } from './places.ts'
import { api } from './protocol.ts'

export const openPath = defineFeature({
  id: 'open-path',
  uses: { terminal, files },
  start({ transport, desks }) {
    transport.serve(api, {
      async links({ chat, cwd, text }) {
        // Build tools print paths from the project's top, wherever they were started.
        const { folder = cwd } = await desks.get(chat)
        return findPlaces(text, [...new Set([cwd, folder])])
      },
    })
  },
})
