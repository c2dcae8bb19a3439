/** An API that other plugins call as `ctx.remote.<namespace>` in the page. */
export interface RemoteShape {
  namespace: string
  /** Each method's parameter names. One that ends in `?` may be left out. A trailing AbortSignal is implied. */
  methods: Readonly<Record<string, readonly string[]>>
}
