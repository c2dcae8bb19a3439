/** Attempts in the page: only what decides whether their code has to load. */
import { defineFeature } from '../../../platform/client/feature.ts'
import { onDemand } from '../../../platform/client/kit/guarded.tsx'
import { showError, toast } from '../../../platform/client/kit/layers.ts'
import { page } from '../../../platform/client/page.ts'
import { sideChat } from '../../../side-chat/client/index.tsx'
import { worktree } from '../../../worktree/client/index.tsx'
import { remote } from './remote.ts'

const id = 'try'
const views = () => import('./views.tsx')
const Starting = onDemand(async () => (await views()).Starting)
const Bar = onDemand(async () => (await views()).Bar)
const Origin = onDemand(async () => (await views()).Origin)

export const tryAnotherWay = defineFeature({
  id,
  uses: { worktree, sideChat },
  ports: ['commands'],
  start({ scope, inChat, uses, ports }) {
    ports.commands.onRun(
      id,
      (chat, result) => {
        uses.sideChat.open(chat, { id: /\((\S+)\)$/.exec(result)?.[1] }).catch(showError)
      },
      // A blank chat has no transcript to show the refusal in.
      (chat, error) => page.chats.summaries.get().get(chat)?.blank && toast(error, true),
    )
    inChat('above-composer', { id, order: -40 }, function WhileStarting({ chat }) {
      return remote.useFeed('starting', chat).value && <Starting chat={chat} />
    })
    uses.sideChat.addBar(scope, ({ side }) => side.kind === id && <Bar side={side} DiffView={uses.worktree.DiffView} />)
    uses.worktree.addRow(scope, {
      id,
      place: 'list',
      Component: (subject) => !subject.chat && <Origin branch={subject.worktree.branch} />,
    })
  },
})
