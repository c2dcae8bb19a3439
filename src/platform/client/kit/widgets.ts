/** Importing this module adds the styles that panels and dialogs share. */
import { addStyles } from '../styles.ts'
import css from './widgets.css'

addStyles(css)
