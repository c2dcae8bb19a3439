import { connect } from '../../../platform/client/remote.ts'
import type { api } from '../protocol.ts'

export const remote = connect<typeof api>('try')
