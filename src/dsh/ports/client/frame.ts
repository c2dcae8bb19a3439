/** Room in DSH's layout for our panels. Everything is given back when the port's scope closes. */
export interface FramePort {
  /** Puts an element under the main conversation, which gives up that much height. Call it from a mounted overlay. */
  attachBelow(element: HTMLElement): () => void
  /** Narrows the whole page, leaving a strip free at the right edge. */
  reserveRight(pixels: number): void
}
