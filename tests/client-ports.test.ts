/** Every browser port's contract, in the real page. */
import { testClientContracts } from './contracts/run.ts'

await testClientContracts()
