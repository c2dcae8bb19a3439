/** Where the host is. In the desktop app that is not the page's own origin. */
export interface AddressPort {
  /** `path` has no leading slash. */
  http(path: string): URL
  socket(path: string): URL
}
