import { service } from '../../common/cordis.ts'
import { cordisToolsOver } from '../../common/host/cordis-tools.ts'
import { EXECUTOR_NEEDS, NESTED_CALL, writesCells } from './ptc.ts'

interface Presets {
  acquireScope(id: string | undefined): Promise<{ key: object; [Symbol.asyncDispose](): Promise<void> }>
}

export const cordisTools = cordisToolsOver({
  needs: EXECUTOR_NEEDS,
  nestedCall: NESTED_CALL,
  writesCells,
  async presetScope(ctx, scope, preset) {
    const lease = await service<Presets>(ctx, 'agentPresets').acquireScope(preset)
    scope.defer(() => lease[Symbol.asyncDispose]())
    return lease.key
  },
})
