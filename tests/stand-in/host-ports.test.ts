import { describe } from 'vitest'
import { testHostContracts } from '../contracts/run.ts'
import { RELEASES, switchToStandIn } from './switch.ts'

describe.each(RELEASES)('the stand-in for %s', async (release) => {
  switchToStandIn(release)
  // That contract is about DSH's own Cordis tools, of which a stand-in could only offer a copy of our expectations.
  // And the stand-in has no Typert gateway.
  await testHostContracts(['cordis-tools', 'remote'])
})
