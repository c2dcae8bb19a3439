/**
 * Gives brand-new chats a working folder other than their project's. Some hosts fix that folder when the chat is
 * created, others set it at the first message; a feature serves both by answering `onNewChat` and calling `move`.
 */

export interface Placement {
  /** It exists. */
  folder: string
  /** Called once, with the new chat, or with nothing if the host did not create one. */
  settle(chat: string | undefined): Promise<void>
}

export interface PlacementPort {
  /** Whether `move` can change the folder of a chat that exists. */
  readonly movable: boolean
  /** Whether the sandbox lets a chat write only below its project, wherever it works. */
  readonly insideProjectOnly: boolean
  /** Asked for each brand-new chat: never for a resumed or forked one, or a child. A movable host may skip it. */
  onNewChat(choose: (project: string) => Promise<Placement | undefined>): void
  /** Makes `folder` the chat's working folder. Gives false, and changes nothing, if the host cannot. */
  move(chat: string, folder: string): Promise<boolean>
  /** Lists each chat under the project that `projectOf` gives for its folder, from now on and after a fork. */
  group(projectOf: (folder: string) => string | undefined): Promise<void>
  /** Starts a blank chat in a project, as the page does. With `plain`, `onNewChat` is not asked. */
  start(project: string, options: { plain: boolean }): Promise<string>
  /** Gives a blank chat the preset, model and permission of another chat. */
  carry(from: string, to: string): Promise<void>
  /** Makes sure that a blank chat whose folder is about to go is never offered again. */
  retire(chat: string): Promise<void>
}
