import { testClientContracts } from '../contracts/run.ts'
import { switchToStandIn } from './switch.ts'

switchToStandIn('0.2.2')
// Replacing a blank chat is something that only 0.1 needs, and the stand-in has no Typert gateway.
await testClientContracts(['blank-chats', 'remote'])
