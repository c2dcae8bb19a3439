import { connect } from '../../platform/client/remote.ts'
import type { replApi } from '../protocol.ts'

export const remote = connect<typeof replApi>('repl')
