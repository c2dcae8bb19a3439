import { assert } from 'chai'
import type { HostContract } from '../contract.ts'

export default {
  async 'names the home that DSH runs on'({ ports, world }) {
    assert.equal(ports.home.path, world.home)
  },
} satisfies HostContract
