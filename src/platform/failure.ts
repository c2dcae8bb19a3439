/** A sentence for the user, in each language of the UI. */
export interface Localized {
  en: string
  zh: string
}

/** A failure as it crosses the wire. */
export interface FailureBody {
  code: string
  message: string
  text: Localized
  details?: unknown
}

/** An expected failure whose cause the user can read. `status` is the HTTP status that a route answers with. */
export class Failure extends Error {
  readonly status: number
  readonly code: string
  readonly text: Localized
  readonly details: unknown

  constructor(status: number, code: string, text: Localized, details?: unknown) {
    super(text.en)
    this.status = status
    this.code = code
    this.text = text
    this.details = details
  }

  /** Any thrown value as a failure. An unexpected one keeps its own message. */
  static from(error: unknown): Failure {
    if (error instanceof Failure) return error
    const message = messageOf(error)
    return new Failure(500, 'internal', { en: message, zh: `出错了：${message}` })
  }

  toJSON(): FailureBody {
    return { code: this.code, message: this.message, text: this.text, details: this.details }
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined
}
