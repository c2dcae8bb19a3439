/** Stands in for our browser entry point: the terminal, and a flow that uses each of its hooks. */
import { clientAdapters } from '../../src/dsh/client-adapters.ts'
import { plugin } from '../../src/dsh/common/plugin.ts'
import { defineFeature } from '../../src/platform/client/feature.ts'
import { startClient } from '../../src/platform/client/start.tsx'
import { terminal } from '../../src/terminal/client/index.tsx'

const run = (target: unknown) => Reflect.set(globalThis, 'acted', target)

const flow = defineFeature({
  id: 'flow',
  uses: { terminal },
  start({ scope, uses: { terminal: ui } }) {
    ui.addTabAction(scope, { label: () => 'On the tab', run })
    ui.addCommandAction(scope, { label: () => 'On the command', run })
    ui.addSelectionAction(scope, { label: () => 'On the selection', run })
    ui.addTabBadge(scope, ({ tab }) => `badge of ${tab.shell}`)
    ui.addLinkProvider(scope, (line, { cwd }) =>
      Array.from(line.matchAll(/\w+\.ts:\d+/g), ({ 0: link, index }) => ({
        start: index,
        end: index + link.length,
        open: () => run({ link, cwd }),
      })),
    )
  },
})

export const apply = plugin(clientAdapters, (source) => startClient(source, [terminal, flow]))
