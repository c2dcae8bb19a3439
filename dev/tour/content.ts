/** What the offline tour writes and says. It writes only under `devdesk-tour/`, since the project may be a real one. */
export const PRICE_FILE = 'devdesk-tour/price.mjs'
export const CHECK_FILE = 'devdesk-tour/check.mjs'
export const NOTES_FILE = 'devdesk-tour/NOTES.md'

export const UNROUNDED = 'return price * (1 - percent / 100)'
export const ROUNDED = 'return Math.round(price * (100 - percent)) / 100'
export const WITH_TO_FIXED = 'return Number((price * (1 - percent / 100)).toFixed(2))'

export const priceModule = (body: string): string => `/** The price after a discount, to the cent. */
export function discounted(price, percent) {
  ${body}
}
`

export const CHECK = `import { discounted } from './price.mjs'

const price = discounted(19.99, 15)
if (price !== 16.99) {
  console.error(\`${PRICE_FILE}:3: expected 16.99, got \${price}\`)
  process.exit(1)
}
console.log('The price is right.')
`

export const NOTES = `# Discounts

[\`discounted\`](price.mjs) takes a percentage off a price.

| Price | Discount | Result |
| ----- | -------- | ------ |
| 19.99 | 15%      | 16.99  |

The check fails until the result is rounded.
`

export const CELLS = [
  `import { readdirSync, statSync } from 'node:fs'
const sizes = new Map(readdirSync('.').map((name) => [name, statSync(name).size]))
return sizes`,
  `// Both \`sizes\` and the import are still here.
const [largest] = [...sizes].sort((a, b) => b[1] - a[1])[0]
return \`\${largest}, changed \${statSync(largest).mtime.toISOString()}\``,
]

export const features = (
  branch: string,
): string => `I wrote three files, ${branch ? `on the branch \`${branch}\`` : 'in this folder'}. Try these:

1. **Files**, in the header, lists them, with previews, diffs and undo.
2. **Terminal** opens a shell here. Run \`node ${CHECK_FILE}\`, which fails on purpose.
3. Click the failed command's red mark, then **Send to agent**.
4. \`/btw why?\` asks in a side chat that knows this conversation.
5. Start a chat in **PTC mode** to see the REPL keep its variables.

Send any other message for what the features do together.`

export const FLOWS = `What the features do together:

1. **Ready to run.** Confirm the set-up command under the branch's chip, and it runs for each new worktree. In the sample project, \`npm start\` gets a \`PORT\` of its own in each chat.
2. **From a failure to an answer.** A failed command's mark offers **Ask in side chat**, and a \`path:line\` in the terminal opens the file.
3. **A shared terminal.** Share a tab from its menu, then tell me to "read my terminal".
4. **Try another way.** \`/try use toFixed\` starts an attempt in a worktree of its own. Compare it, then adopt or discard it.
5. **Put a desk away**, from the chip's menu. Reopening the chat brings it all back.`
