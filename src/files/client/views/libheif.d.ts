declare module 'libheif-js/libheif-wasm/libheif-bundle.mjs' {
  interface Picture {
    get_width(): number
    get_height(): number
    display(into: ImageData, done: (image: ImageData | null) => void): void
  }
  interface Library {
    HeifDecoder: new () => { decode(bytes: Uint8Array): Picture[] }
  }
  export default function load(): Library | Promise<Library>
}
