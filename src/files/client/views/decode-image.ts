/** Decodes the image formats that browsers lack. Each decoder loads with the first file that needs it. */

const MAX_PIXELS = 120_000_000

function blank(width: number, height: number): ImageData {
  if (!(width * height <= MAX_PIXELS)) throw new RangeError('The image is too large.')
  return new ImageData(width, height)
}

async function tiff(bytes: ArrayBuffer): Promise<ImageData> {
  const { default: utif } = await import('utif2')
  const page = utif.decode(bytes)[0]!
  // Tags 256 and 257 are the width and the height.
  const image = blank(Number(page.t256), Number(page.t257))
  utif.decodeImage(bytes, page)
  image.data.set(utif.toRGBA8(page))
  return image
}

async function heif(bytes: ArrayBuffer): Promise<ImageData> {
  const { default: load } = await import('libheif-js/libheif-wasm/libheif-bundle.mjs')
  const picture = new (await load()).HeifDecoder().decode(new Uint8Array(bytes))[0]!
  const image = await new Promise<ImageData | null>((resolve) =>
    picture.display(blank(picture.get_width(), picture.get_height()), resolve),
  )
  if (!image) throw new Error('The image cannot be decoded.')
  return image
}

export async function decodeImage(type: string, bytes: ArrayBuffer): Promise<Blob> {
  const image = await (type === 'image/tiff' ? tiff(bytes) : heif(bytes))
  const canvas = new OffscreenCanvas(image.width, image.height)
  canvas.getContext('2d')!.putImageData(image, 0, 0)
  return canvas.convertToBlob()
}
