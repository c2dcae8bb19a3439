import { fileURLToPath } from 'node:url'

/** The path of a built file in the package's `lib/`, where every host bundle and chunk lies. */
export function libFile(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url))
}
