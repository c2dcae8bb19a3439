import { createTurns } from '../../platform/turns.ts'

/** One set of keys for the whole feature. */
export const inTurn = createTurns()
