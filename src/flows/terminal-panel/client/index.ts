/** Puts the `terminalPanel` API into the page, for other plugins. */
import { defineFeature } from '../../../platform/client/feature.ts'
import { shape } from '../shape.ts'

export const terminalPanel = defineFeature({
  id: 'terminal-panel',
  ports: ['remote'],
  async start({ ports }): Promise<void> {
    await ports.remote.mount(shape)
  },
})
