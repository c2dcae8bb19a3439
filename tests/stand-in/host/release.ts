/** Whether the stand-in follows 0.2.3-alpha.2. Otherwise it follows 0.2.2-alpha.2. */
export const LATER = process.env.STAND_IN_RELEASE === '0.2.3'
