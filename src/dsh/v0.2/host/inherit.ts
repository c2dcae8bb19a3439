/** Gives one agent the choices that the user has made in another. */
import type { Cordis } from '../../common/cordis.ts'
import type { Agent, Session } from '../../common/host/agent.ts'

type Choosing = Agent & { model: { current(): object | undefined; select(selection: object): void } }

interface Permissions {
  current(session: Session): string
  set(session: Session, name: string): void
}

/** Unlike a choice made through DSH's API, this leaves the user's default model alone. */
export function copyModel(from: Agent, to: Agent): void {
  const selection = (from as Choosing).model.current()
  if (selection) (to as Choosing).model.select(selection)
}

export function copyPermission(ctx: Cordis, from: Agent, to: Agent): void {
  const permissions = ctx.get('permissionPresets') as Permissions | undefined
  const [theirs, ours] = [from, to].map(({ session }) => permissions?.current(session))
  if (theirs && theirs !== ours && theirs !== 'custom') permissions?.set(to.session, theirs)
}
