/** DSH's composer takes any file dropped anywhere on the page. This keeps a drop on an embedded chat to that chat. */

export interface DropTarget {
  canAcceptDrop: boolean
  onAddImages(files: File[]): void
}

/** The events stop at `area`, below the listeners that DSH has on the document. */
export function routeDrops(area: HTMLElement, target: () => DropTarget | undefined, signal: AbortSignal): void {
  const route = (event: DragEvent): void => {
    const { dataTransfer, type, relatedTarget } = event
    if (!dataTransfer?.types.includes('Files')) return
    event.stopPropagation()
    event.preventDefault()
    const composer = target()
    const accepts = composer?.canAcceptDrop === true
    const over = type === 'dragleave' ? area.contains(relatedTarget as Node | null) : type !== 'drop'
    area.toggleAttribute('data-dropping', over && accepts)
    dataTransfer.dropEffect = accepts ? 'copy' : 'none'
    if (type !== 'drop') return
    // Takes down the main composer's invitation to drop, if it is still up.
    window.dispatchEvent(new Event('dragend'))
    if (accepts) composer.onAddImages([...dataTransfer.files])
  }
  for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const)
    area.addEventListener(type, route, { signal })
}
