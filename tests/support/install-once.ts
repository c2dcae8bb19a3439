import { rmSync } from 'node:fs'
import { scratchFolder } from '../../dev/driver/folders.ts'
import { installOnce } from '../../dev/driver/host.ts'

export default async function setUp() {
  // The tests start DSH dozens of times, and each start would compile all of it again.
  const compiled = (process.env.NODE_COMPILE_CACHE = scratchFolder('compiled'))
  const uninstall = await installOnce()
  return () => {
    uninstall()
    rmSync(compiled, { recursive: true, force: true, maxRetries: 5 })
  }
}
