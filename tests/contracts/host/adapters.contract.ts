import * as v01 from '../../../src/dsh/v0.1/host/index.ts'
import * as v02 from '../../../src/dsh/v0.2/host/index.ts'
import { assertOneGeneration } from '../choice.ts'
import type { HostContract } from '../contract.ts'

export default {
  "none of the other generation's can be chosen": async ({ dsh }) => assertOneGeneration(dsh, v01, v02),
} satisfies HostContract
