/** Images, PDF, audio and video, streamed by the browser itself; and a notice for any other binary file. */
import { Scan } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { formatSize } from '../../../platform/client/format-size.ts'
import { IconButton } from '../../../platform/client/kit/controls.tsx'
import { Pending, useLoad } from '../../../platform/client/kit/load.tsx'
import { defineText, useText } from '../../../platform/client/text.ts'
import { versionUrl } from './document.ts'
import { fetchBytes, Notice, Tools, type ViewProps } from './parts.tsx'

const text = defineText({
  en: {
    binary: 'This binary file has no preview.',
    actual: 'Actual size',
    broken: 'This browser cannot show this file. It may be damaged, or use an unsupported format.',
  },
  zh: {
    binary: '此二进制文件无法预览。',
    actual: '实际大小',
    broken: '此浏览器无法显示该文件。文件可能已损坏，或使用了不支持的格式。',
  },
})
const MAX_DECODED_BYTES = 256 * 2 ** 20

interface PictureProps {
  src: string
  alt: string
  onError: () => void
  onSize: (size: string) => void
}

function Picture({ src, alt, onError, onSize }: PictureProps): ReactNode {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- loading is no interaction
    <img
      src={src}
      alt={alt}
      onError={onError}
      onLoad={({ currentTarget: image }) => onSize(`${image.naturalWidth} × ${image.naturalHeight}`)}
    />
  )
}

function DecodedPicture({ type, ...props }: PictureProps & { type: string }): ReactNode {
  const { src } = props
  const { value, error } = useLoad(async (signal) => {
    const [{ decodeImage }, bytes] = await Promise.all([import('./decode-image.ts'), fetchBytes(src, signal)])
    // An address that is no image makes the element report the failure.
    return decodeImage(type, bytes).then(
      (blob) => URL.createObjectURL(blob),
      () => 'data:,',
    )
  }, src)
  useEffect(() => () => URL.revokeObjectURL(value ?? ''), [value])
  return value ? <Picture {...props} src={value} /> : <Pending error={error} />
}

export function Media({ info, name, tools }: ViewProps): ReactNode {
  const t = useText(text)
  const [failed, setFailed] = useState<string>()
  const [pixels, setPixels] = useState<string>()
  const [actual, setActual] = useState(false)
  const { kind, type, size } = info
  const src = versionUrl(info)
  const onError = (): void => setFailed(src)
  const decoded = /^image\/(tiff|hei[cf])$/.test(type)
  const about = `${type} · ${formatSize(size)}`

  if (
    kind === 'binary' ||
    failed === src ||
    (kind === 'pdf' && !navigator.pdfViewerEnabled) ||
    (decoded && size > MAX_DECODED_BYTES)
  ) {
    return (
      <Notice>
        <span>{t(kind === 'binary' ? 'binary' : 'broken')}</span>
        <span className="dd-mono">{about}</span>
      </Notice>
    )
  }
  const Player = kind === 'audio' ? 'audio' : 'video'
  const picture = { src, alt: name, onError, onSize: setPixels }
  return (
    <>
      <Tools into={tools} note={pixels ? `${pixels} · ${formatSize(size)}` : about}>
        {kind === 'image' && (
          <IconButton label={t('actual')} aria-pressed={actual} onClick={() => setActual(!actual)}>
            <Scan />
          </IconButton>
        )}
      </Tools>
      {kind === 'pdf' ? (
        <iframe className="dd-viewer-frame" title={name} src={`${src}#navpanes=0`} />
      ) : (
        <div className="dd-viewer-media" data-actual={actual}>
          {kind !== 'image' && <Player src={src} aria-label={name} controls preload="metadata" onError={onError} />}
          {kind === 'image' && (decoded ? <DecodedPicture {...picture} type={type} /> : <Picture {...picture} />)}
        </div>
      )}
    </>
  )
}
