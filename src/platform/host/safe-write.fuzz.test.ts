import { mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { inScratch } from '../../../tests/support/file-names.ts'
import { runs } from '../../../tests/support/fuzz.ts'
import { pathInside } from './safe-write.ts'

test('no path that is given out for writing has its parent outside the folder', () =>
  inScratch(async (scratch) => {
    const root = join(scratch, 'root')
    for (const folder of ['root/in', 'root-twin']) mkdirSync(join(scratch, folder), { recursive: true })
    const links = { out: '../root-twin', up: '..', back: '../root/in', loop: 'loop', dangling: '../none' }
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name))
    const segment = fc.constantFrom(...Object.keys(links), 'in', 'root', 'root-twin', '..', '..x', '.', '', 'new')
    const property = fc.asyncProperty(fc.array(segment, { maxLength: 5 }), async (segments) => {
      const target = await pathInside(root, ['.', ...segments, 'file'].join('/')).catch(() => undefined)
      if (target) mkdirSync(dirname(target), { recursive: true })
      expect(`${target ? realpathSync(dirname(target)) : root}/`.startsWith(`${root}/`)).toBe(true)
    })
    await fc.assert(property, runs(200))
  }))
