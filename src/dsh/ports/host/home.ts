export interface HomePort {
  /** The DSH home folder. */
  readonly path: string
}
