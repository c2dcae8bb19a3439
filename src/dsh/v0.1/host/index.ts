/** The host adapters that are for DSH 0.1 alone. Each needs something that 0.2 lacks. */
import { deliveryOver } from '../../common/host/delivery.ts'
import { jobsOver } from '../../common/host/jobs.ts'
import { turnGateOver } from '../../common/host/turn-gate.ts'
import { resumer } from './chats.ts'

export { chats } from './chats.ts'
export { childChats } from './child-chats.ts'
export { codeRunner } from './code-runner.ts'
export { cordisTools } from './cordis-tools.ts'
export { grants } from './grants.ts'
export { placement } from './placement.ts'
export { web } from './web.ts'
export const delivery = deliveryOver(resumer)
export const turnGate = turnGateOver(resumer)
export const jobs = jobsOver('apiProxy.sessions', (agent) => agent)
