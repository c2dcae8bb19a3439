import type { HomePort } from '../../ports/host/home.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'

export const home: Adapter<HomePort> = {
  needs: ['dshHomePath'],
  open: (ctx) => ({ path: service<() => string>(ctx, 'dshHomePath')() }),
}
