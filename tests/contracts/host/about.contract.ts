import { assert } from 'chai'
import type { HostContract } from '../contract.ts'

export default {
  async 'gives a version with the package that it is from, or says that there is none'({ ports }) {
    assert.match((await ports.about.version()) ?? 'none', /^(\d+\.\d+\.\d+\S* \(\S+\)|none)$/)
  },
} satisfies HostContract
