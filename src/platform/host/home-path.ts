import { homedir } from 'node:os'

/** A leading `~` is the user's home. `~name` is left as it is. */
export const expandHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir())
