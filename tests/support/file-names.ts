/** Generated names and files for the fuzz tests of code that reads git's output. */
import { rmSync } from 'node:fs'
import * as fc from 'fast-check'
import { scratchFolder } from '../../dev/driver/folders.ts'

/** Among them, what git's own records and patches are made of. */
const PIECES = ['a', 'b', '.', '中', '😀', '\u2028', '{{x}}', '160000 ', '  size: 1', '\n@@', 'CONFLICT'].concat(
  ' \t\n\r"\'\\-:*?[]#;%=!'.split(''),
)

export const fileName = fc
  .string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 5 })
  .filter((name) => !/^\.\.?$/.test(name))

/** By path. Only a folder's name ends in `.d`, so no path is both. */
export const filesOf = <T>(content: fc.Arbitrary<T>) =>
  fc.dictionary(
    fc.oneof(
      fileName,
      fc.tuple(fileName, fileName).map((names) => names.join('.d/')),
    ),
    content,
    { minKeys: 1, maxKeys: 12, size: 'max' },
  )

export async function inScratch(job: (folder: string) => Promise<unknown>): Promise<void> {
  const folder = scratchFolder('fuzz')
  await job(folder).finally(() => rmSync(folder, { recursive: true, force: true }))
}
