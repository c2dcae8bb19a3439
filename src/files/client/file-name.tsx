import type { ReactNode } from 'react'
import { splitName } from './paths.ts'

/** A file's own name, then its folder. */
export function FileName({ name, title = name }: { name: string; title?: string }): ReactNode {
  const [folder, file] = splitName(name)
  return (
    <span className="dd-files-name" title={title}>
      <b>{file}</b>
      <span>
        <bdi>{folder}</bdi>
      </span>
    </span>
  )
}
