import type { RemoteShape } from '../remote.ts'

export interface RemotePort {
  /** Makes the host's API callable by every plugin in the page, and gives the object that they see. */
  mount(shape: RemoteShape): Promise<object>
}
