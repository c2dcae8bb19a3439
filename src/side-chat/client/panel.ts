/** Everything that loads when a side chat is first used. */
import '../../platform/client/kit/widgets.ts'
import { addStyles } from '../../platform/client/styles.ts'
import css from './side-chat.css'

export { showClosed } from './closed.ts'
export { ColumnActions } from './column-actions.tsx'
export { offerToAsk } from './selection.tsx'
export { tabBody } from './tab.tsx'
export { TabTitle } from './tab-title.tsx'

addStyles(css)
