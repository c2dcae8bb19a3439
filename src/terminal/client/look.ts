/** A terminal's colours, font and renderer, from the settings and DSH's theme. */
import type { ITheme, Terminal } from '@xterm/xterm'
import { page } from '../../platform/client/page.ts'
import { settingsOf } from '../../platform/client/state.ts'
import { localize } from '../../platform/client/text.ts'
import type { Look } from '../protocol.ts'
import type { terminalSettings } from '../settings.ts'

export const settings = settingsOf<typeof terminalSettings>('terminal')

const ANSI = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white']
const NAMES = [...ANSI, ...ANSI.map((name) => `bright${name.charAt(0).toUpperCase()}${name.slice(1)}`)]

function palette(ansi: string, background: string, foreground: string, selection: string): ITheme & Look['colours'] {
  const colours = ansi.split(' ').map((hex, index) => [NAMES[index], `#${hex}`])
  return { ...(Object.fromEntries(colours) as ITheme), background, foreground, selectionBackground: selection }
}

/** The light palette's whites are greys, because programs print them on the default background. */
const LIGHT = palette(
  '1f2329 c9302c 1a7f37 946200 2456d6 9139bd 0e7b87 7b828c 5d646e e0443e 23963f a87400 3b6ff0 a94fd6 12909e 959ca6',
  '#ffffff',
  '#0f1115',
  '#4176e640',
)
const DARK = palette(
  '3c4048 f2716b 5cc977 e2b64f 6c9ffb cb8df0 4fc4d1 d0d4da 858c97 ff938e 7fe096 f3cf77 94baff deaefa 7adce6 ffffff',
  '#151517',
  '#f9fafb',
  '#679efe55',
)

function hexOf(colour: string): string | undefined {
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour)?.slice(1)
  return channels && `#${channels.map((channel) => Number(channel).toString(16).padStart(2, '0')).join('')}`
}

/** `element` is on the page and has DSH's text and background colours. */
export function optionsFor(element: HTMLElement): {
  theme: ITheme & Look['colours']
  fontFamily: string
  fontSize: number
  screenReaderMode: boolean
} {
  const { theme, fontFamily, fontSize, screenReader } = settings.get()
  const style = getComputedStyle(element)
  const base = (theme === 'auto' ? page.look.dark.get() : theme === 'dark') ? DARK : LIGHT
  const background = (theme === 'auto' && hexOf(style.backgroundColor)) || base.background
  const foreground = (theme === 'auto' && hexOf(style.color)) || base.foreground
  // DSH's code font ends in proportional CJK faces, which would otherwise win where its first choices are missing.
  const code = style.getPropertyValue('--ds-font-family-code').replace(/,\s*['"]?PingFang.*/s, '')
  return {
    theme: { ...base, background, foreground, cursor: foreground, cursorAccent: background },
    fontFamily: [fontFamily.trim(), code, 'monospace'].filter(Boolean).join(', '),
    fontSize,
    screenReaderMode: screenReader,
  }
}

export function lookOf({ options }: Terminal): Look {
  const { foreground, background } = { ...LIGHT, ...options.theme }
  return { colours: { foreground, background }, language: localize({ en: 'en', zh: 'zh' } as const) }
}

let hasGpu: boolean | undefined

/** WebGL without a GPU is far slower than the DOM. */
function probeGpu(): boolean {
  const context = document.createElement('canvas').getContext('webgl2', { failIfMajorPerformanceCaveat: true })
  const name: unknown = context?.getParameter(
    context.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER,
  )
  context?.getExtension('WEBGL_lose_context')?.loseContext()
  return typeof name === 'string' && !/swiftshader|llvmpipe|software/i.test(name)
}

/** Draws with WebGL until the signal aborts. On any trouble xterm goes on with the DOM. */
export async function accelerate(terminal: Terminal, signal: AbortSignal): Promise<void> {
  const { renderer } = settings.get()
  if (renderer === 'dom' || (renderer === 'auto' && !(hasGpu ??= probeGpu()))) return
  const { WebglAddon } = await import('@xterm/addon-webgl')
  if (signal.aborted) return
  const addon = new WebglAddon()
  addon.onContextLoss(() => addon.dispose())
  terminal.loadAddon(addon)
  signal.addEventListener('abort', () => addon.dispose())
}
