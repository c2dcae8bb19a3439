/** Serves the browser's modules. Their names hold a hash of their content, so they are cached for good. */
import { readFile } from 'node:fs/promises'
import { extname } from 'node:path'
import { libFile } from '../package-files.ts'
import type { Router } from './server.ts'

const TYPES: Record<string, string> = { '.js': 'text/javascript; charset=utf-8', '.wasm': 'application/wasm' }

export function serveAssets(router: Router): void {
  router.get('/:name{[\\w-][\\w.-]*}', async (context) => {
    const name = context.req.param('name')
    const content = await readFile(libFile(`web/${name}`)).catch(() => undefined)
    if (!content) return context.notFound()
    const type = TYPES[extname(name)] ?? 'application/octet-stream'
    return new Response(content, {
      headers: { 'content-type': type, 'cache-control': 'private, max-age=31536000, immutable' },
    })
  })
}
