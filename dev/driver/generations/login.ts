/** DSH 0.2 prints an address with a launch token, which it swaps for a cookie. DSH 0.1 has no login. */
import { subscribe } from 'node:diagnostics_channel'
import type { ClientRequest } from 'node:http'

interface FetchRequest {
  origin: string
  headers: string[]
  addHeader(name: string, value: string): void
}

const cookies = new Map<string, string>()

/** The cookie for the host at `url`, if it has a login. */
export const cookieFor = (url: string): string | undefined => cookies.get(new URL(url).host)

/** From now on every request and socket of this process to that host is signed in, unless it sets a cookie itself. */
export function setCookie(url: string, cookie: string | undefined): void {
  if (cookie) cookies.set(new URL(url).host, cookie)
  else cookies.delete(new URL(url).host)
}

export async function signIn(address: string): Promise<void> {
  setCookie(address, undefined)
  if (!new URL(address).searchParams.has('token')) return
  const response = await fetch(address, { redirect: 'manual' })
  const [cookie] = response.headers.getSetCookie()
  if (!cookie) throw new Error(`DSH refused its own launch token: HTTP ${response.status}`)
  setCookie(address, cookie.split(';')[0])
}

subscribe('undici:request:create', (message) => {
  const { request } = message as { request: FetchRequest }
  const cookie = cookieFor(request.origin)
  if (cookie && !request.headers.includes('cookie')) request.addHeader('cookie', cookie)
})
subscribe('http.client.request.created', (message) => {
  const { request } = message as { request: ClientRequest }
  const cookie = cookies.get(String(request.getHeader('host')))
  if (cookie && !request.hasHeader('cookie')) request.setHeader('cookie', cookie)
})
