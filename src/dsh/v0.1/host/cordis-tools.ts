import { service } from '../../common/cordis.ts'
import { RUN_CODE, type Tools } from '../../common/host/code-mode.ts'
import { cordisToolsOver } from '../../common/host/cordis-tools.ts'

interface Presets {
  standingKeyFor(id: string | undefined): Promise<object>
}

export const cordisTools = cordisToolsOver({
  needs: ['tools.presentAs'],
  nestedCall: 'tool/code-dispatch',
  writesCells: (ctx, agent) => !!service<Tools>(ctx, 'tools').get(RUN_CODE, agent),
  presetScope: (ctx, _scope, preset) => service<Presets>(ctx, 'agentPresets').standingKeyFor(preset),
})
