// Makes a stopped cell's code end at its next `await` or `catch`, and routes `import()` and `import.meta`.
import { GUARD, GUARD_END, hidden, IMPORT } from '../marks.ts'
import type { Pass, Tree } from './tree.ts'

export function insertGuards(tree: Tree): Pass {
  return (node) => {
    if (node.type === 'AwaitExpression') tree.wrap(node, `${GUARD}(`, GUARD_END)
    else if (node.type === 'CatchClause') tree.text.appendLeft(node.body.start + 1, `${GUARD}();`)
    else if (node.type === 'ForOfStatement' && node.await) {
      if (node.body.type === 'BlockStatement') tree.text.appendLeft(node.body.start + 1, `${GUARD}();`)
      else tree.wrap(node.body, hidden(`{${GUARD}();`), hidden('}'))
    } else if (node.type === 'ImportExpression' || (node.type === 'MetaProperty' && node.meta.name === 'import')) {
      tree.text.update(node.start, node.start + 'import'.length, IMPORT)
    }
  }
}
