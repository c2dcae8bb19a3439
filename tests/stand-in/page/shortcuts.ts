/** After client/shortcuts/src/{binding,client/types}.ts, as in a browser on Windows. */

export function provideShortcuts(ctx) {
  const commands = new Set()
  const keyOf = (binding) =>
    binding && [...binding.modifiers.map((name) => name.replace('primary', 'control')).sort(), binding.code].join('+')
  const holders = (binding) =>
    [...commands].filter(({ defaults }) => binding && keyOf(defaults['web:windows']) === keyOf(binding))
  const shortcuts = {
    runtime: 'web',
    platform: 'windows',
    describeBinding: (binding) => ({ issue: null, conflicts: holders(binding).map(({ id }) => id) }),
    register(command) {
      if (holders(command.defaults['web:windows']).length > 0) throw new Error('Conflicting shortcut defaults')
      commands.add(command)
      return () => void commands.delete(command)
    },
  }
  addEventListener('keydown', (event) => {
    const modifiers = [event.altKey && 'alt', (event.ctrlKey || event.metaKey) && 'control'].filter(Boolean)
    for (const command of holders({ code: event.code, modifiers })) command.resolve({}).run()
  })
  ctx.provide('shortcuts', shortcuts)
  // DSH's own terminal has this key, and may ask for it after our plugin has started.
  return () =>
    shortcuts.register({
      id: 'terminal.new',
      defaults: { 'web:windows': { code: 'Backquote', modifiers: ['control'] } },
      resolve: () => ({ run: () => (document.title = "DSH's terminal") }),
    })
}
