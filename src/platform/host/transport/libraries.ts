/** The router and the WebSocket server, in a chunk of their own so that DSH's start-up does not wait for them. */
export { getRequestListener } from '@hono/node-server'
export { Hono } from 'hono'
export { WebSocketServer } from 'ws'
