/** The host's settings and the status of each feature, as the page sees them. */
import { atom } from 'nanostores'
import type { Observable } from '../../dsh/ports/observable.ts'
import type { platformApi } from '../protocol.ts'
import type { Status } from '../runtime.ts'
import type { SettingsOf, SettingsSpec } from '../settings.ts'
import { connect } from './remote.ts'

export const platform = connect<typeof platformApi>('platform')
export const hostState = platform.feed('state')
/** The status of each feature's browser half. */
export const pageStatuses = atom<Record<string, Status>>({})

/** `settingsOf<typeof spec>('terminal')`, with the declaration imported as a type. Has a value while the feature runs. */
export function settingsOf<Spec extends SettingsSpec>(
  feature: string,
): Observable<SettingsOf<Spec>> & {
  set(values: Partial<SettingsOf<Spec>>): Promise<unknown>
} {
  return {
    get: () => hostState.get().value?.settings[feature] as SettingsOf<Spec>,
    listen: (listener) => hostState.listen(listener),
    set: (values) => platform.call('configure', { feature, values }),
  }
}
