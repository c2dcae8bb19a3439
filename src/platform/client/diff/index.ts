/** The diff view. Its code loads when one is first shown, so render it inside `Guarded`, as every panel is. */
import { onDemand } from '../kit/guarded.tsx'

export type { DiffSource } from './rows.ts'
export const DiffView = onDemand(async () => (await import('./diff-view.tsx')).DiffView)
