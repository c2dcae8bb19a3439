/** The stand-in's page. After client/ui-layout/src/client/AppFrame.tsx and client/modules/src/client/system.ts. */
import { Context } from '@deepseek-ai/cordis'
import * as react from 'react'
import * as reactDom from 'react-dom'
import * as reactDomClient from 'react-dom/client'
import * as jsxRuntime from 'react/jsx-runtime'
import { mounted, openSession, provideSessions, refresh, retain } from './sessions.ts'
import { provideShortcuts } from './shortcuts.ts'
import { provideSidebar, Sidebar } from './sidebar.tsx'
import { Content, provideSlots, SessionProvider, Slot } from './slots.tsx'
import { useStore } from './store.ts'

const primitives = {
  Button: ({ icon, children, variant: _variant, size: _size, ...props }) => (
    <button {...props}>
      {icon}
      {children}
    </button>
  ),
  Input: ({ icon: _icon, ...props }) => <input {...props} />,
  Tooltip: ({ children }) => children,
  Menu: ({ anchor }) => anchor,
  Modal: ({ open, children, footer }) =>
    open && (
      <div role="dialog">
        {children}
        {footer}
      </div>
    ),
  StateDot: () => null,
  DisclosureRow: ({ title, collapsedContent, open, onToggle, children }) => (
    <div>
      <button onClick={onToggle}>
        <span>{title}</span>
      </button>{' '}
      {collapsedContent} {open && children}
    </div>
  ),
}
const modules = {
  react,
  'react-dom': reactDom,
  'react-dom/client': reactDomClient,
  'react/jsx-runtime': jsxRuntime,
  '@deepseek-ai/dsh-client-ui-primitives': primitives,
}
const COLUMN = { flex: 1, minWidth: 0, display: 'flex', flexDirection: 'column' } as const

function App() {
  const chat = useStore(mounted)
  return (
    <div style={{ display: 'flex', height: '100vh' }}>
      <SessionProvider session={retain(chat)}>
        <div style={COLUMN}>
          <div data-slot="main" style={{ display: 'contents' }}>
            <div data-slot="main.conversation" style={{ display: 'contents' }}>
              <div key={chat} style={COLUMN}>
                <Slot name="conversation.session.header.utilities" />
                <Content />
              </div>
            </div>
          </div>
        </div>
        <Sidebar key={chat} chat={chat} />
      </SessionProvider>
      <div style={{ position: 'fixed', top: 0, left: 0 }}>
        <Slot name="shell.overlay" />
      </div>
    </div>
  )
}

const ctx = new Context()
const loaded = Promise.withResolvers<void>()
ctx.provide('loader', { await: () => loaded.promise })
let plugin
Object.assign(globalThis, { __ModuleLoader__: { load: ({ factory }) => (plugin = factory((name) => modules[name])) } })
await import(new URL('plugin.js', document.baseURI).href)
const fiber = ctx.plugin(plugin)
await refresh()
openSession(JSON.parse(localStorage.getItem('dsh.sessions.current')!).sessionId)
for (const provide of [provideSlots, provideSessions, provideSidebar]) provide(ctx)
const registerOwnKeys = provideShortcuts(ctx)
await fiber.await()
registerOwnKeys()
loaded.resolve()
document.body.style.margin = '0'
reactDomClient.createRoot(document.getElementById('root')!).render(<App />)
const poll = () => setTimeout(() => void refresh().then(poll, poll), 100)
poll()
