/** The host adapters that are for DSH 0.2 alone. Each needs something that 0.1 lacks. */
import { deliveryOver } from '../../common/host/delivery.ts'
import { jobsOver } from '../../common/host/jobs.ts'
import { resumer } from './sessions.ts'

export { chats } from './chats.ts'
export { childChats } from './child-chats.ts'
export { codeRunner } from './code-runner.ts'
export { cordisTools } from './cordis-tools.ts'
export { grants } from './grants.ts'
export { placement } from './placement.ts'
export { turnGate } from './turn-gate.ts'
export { web } from './web.ts'
export const delivery = deliveryOver(resumer)
export const jobs = jobsOver('sessionController', (agent) => agent.id)
