// A snapshot is a checksum, the length of a JSON header, the header, and one segment of bytes for each value.
//
// A segment holds a value and then, breadth first, the contents of each object that it met for the first time. Objects
// are numbered in that order across all segments, so shared references and cycles survive and depth costs no stack.
import { messageOf } from '../../../platform/failure.ts'
import type { Lost } from '../../kernel-protocol.ts'
import type { ImportedName } from '../bindings.ts'
import type { ModuleRequest } from '../modules.ts'

export const FORMAT = 1
export const PREFIX_BYTES = 8
/** How many property names a segment numbers. */
export const MAX_KEYS = 4096

export interface Header {
  format: number
  cell: number
  captured: string[]
  /** The cells whose functions it holds, for code frames. */
  sources: [cell: number, text: string][]
  sideEffects: ModuleRequest[]
  bindings: SavedBinding[]
  lost: Lost[]
}

export interface SavedBinding {
  name: string
  imported?: ImportedName
  /** Absent when the value is found again in its module. */
  segment?: Segment
}

export interface Segment {
  size: number
  /** How many numbers its objects and strings take. */
  count: number
  /** What must be loaded before it is read. */
  origins: Origin[]
}

/** Where a value that the kernel does not copy can be found again. */
export type Origin = ModuleRequest | { how: 'global' | 'tool' | 'intrinsic'; specifier: string }

export const Tag = {
  undefined: 0,
  null: 1,
  true: 2,
  false: 3,
  count: 4,
  number: 5,
  bigint: 6,
  string: 7,
  /** A string that takes a number, so that it is stored once. */
  sharedString: 8,
  reference: 9,
  symbol: 10,
  registeredSymbol: 11,
  known: 12,
  function: 13,
  /** The prototype that comes with the function that follows. */
  prototype: 14,
  plainObject: 15,
  plainArray: 16,
  /** An object with a prototype of its own, or of a built-in kind. */
  instance: 17,
  /** In an array: its first missing element. The elements after it are written as properties. */
  holes: 18,
} as const

/** How a property differs from an ordinary one. */
export const Flag = { hidden: 1, fixed: 2, readOnly: 4, accessor: 8 } as const

/** A value that a snapshot cannot hold. The message completes "it …". */
export class Unsaveable extends Error {}

/** Why a value did not come back. */
export const reasonOf = (error: unknown): string =>
  `could not be restored: ${messageOf(error).split('\n')[0]?.slice(0, 300)}`

/** Thrown when a snapshot gives way. */
export class Yielded extends Error {}
