/** The frames of the dock and the right column, as one chunk that loads when either first opens. */
import '../kit/widgets.ts'
import { addStyles } from '../styles.ts'
import css from './frames.css'

addStyles(css)

export { Column } from './column.tsx'
export { Dock } from './dock.tsx'
