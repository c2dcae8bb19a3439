/** Stands for `@xterm/xterm` in the host's type check. xterm's add-ons import its types, which would bring in the DOM's. */
export * from '@xterm/headless'
