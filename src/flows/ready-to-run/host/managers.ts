/** Package managers: the command that a lockfile suggests. Only the names of a repository's files are looked at. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'

/** For each language, the first entry whose files are all there wins. No command may rewrite its lockfile. */
const SUGGESTIONS: [files: string[], command: string][][] = [
  [
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['bun.lock'], 'bun install --frozen-lockfile'],
    [['bun.lockb'], 'bun install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['package-lock.json'], 'npm ci'],
    [['npm-shrinkwrap.json'], 'npm ci'],
    [['deno.lock'], 'deno install --frozen'],
  ],
  // The environment goes into the worktree, which is all that the sandbox can write.
  [
    [['uv.lock'], 'uv sync --frozen'],
    [['poetry.lock'], 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install'],
    [['Pipfile.lock'], 'PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev'],
  ],
  [[['Cargo.lock'], 'cargo fetch --locked']],
  [[['go.sum'], 'go mod download']],
  [[['Gemfile.lock'], 'bundle config set --local path vendor/bundle && BUNDLE_FROZEN=true bundle install']],
  [[['composer.lock'], 'composer install']],
]

/** Empty if the folder has no lockfile. */
export function suggestFor(folder: string): string {
  const has = (file: string): boolean => existsSync(join(folder, file))
  return SUGGESTIONS.flatMap((entries) => entries.find(([files]) => files.every(has))?.[1] ?? []).join(' && ')
}
