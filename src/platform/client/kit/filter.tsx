/** The field above a list that narrows it. */
import { Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLocalize } from '../text.ts'
import './widgets.ts'

export function Filter({ value, onChange }: { value: string; onChange: (value: string) => void }): ReactNode {
  const label = useLocalize()({ en: 'Filter by name', zh: '按名称筛选' })
  return (
    <label className="dd-filter">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  )
}
