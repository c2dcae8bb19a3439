/** The `./typert` entry point, which DSH loads by itself to learn our API for other plugins. */
import { manifestOf } from './dsh/common/typert.ts'
import { schemaOf } from './flows/terminal-panel/schemas.ts'
import { shape } from './flows/terminal-panel/shape.ts'

export const TYPERT = manifestOf(shape, schemaOf)
