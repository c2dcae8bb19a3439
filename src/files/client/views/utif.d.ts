/** Stands in for the library's own types, which would bring Node's into browser code. */
interface Page {
  t256: number[]
  t257: number[]
}

declare const utif: {
  decode(bytes: ArrayBuffer): Page[]
  decodeImage(bytes: ArrayBuffer, page: Page): void
  toRGBA8(page: Page): Uint8Array
}
export default utif
