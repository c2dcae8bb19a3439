const MAX_TITLE_CHARS = 40
const LABEL = /^\[main thread\] /

/** A title from a chat's first message: its first line that is neither quoted nor fenced, if it has one. */
export function titleFrom(message: string): string | undefined {
  const lines = (text: string): string[] => text.split(/[\r\n]+/).filter((line) => /[^\s>`]/.test(line))
  const text = message.replace(LABEL, '')
  const prose = text.split(/^```.*$/m).filter((_part, index) => index % 2 === 0)
  const line = lines(prose.join('\n')).find((candidate) => !candidate.startsWith('>')) ?? lines(text)[0]
  if (line === undefined) return undefined
  const words = line
    .replace(/^[\s>]+/, '')
    .slice(0, 1000)
    .toWellFormed()
  const characters = [...new Intl.Segmenter().segment(words.replace(/\s+/g, ' ').trim())].map(({ segment }) => segment)
  return characters.length > MAX_TITLE_CHARS
    ? `${characters.slice(0, MAX_TITLE_CHARS - 1).join('')}…`
    : characters.join('')
}
