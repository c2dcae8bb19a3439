export function formatSize(bytes: number): string {
  const scale = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3)
  return `${Number((bytes / 1000 ** scale).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][scale]}`
}
