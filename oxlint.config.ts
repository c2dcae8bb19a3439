import { defineConfig } from 'oxlint'

const FEATURES = ['terminal', 'files', 'worktree', 'side-chat', 'repl']

const ban = (message: string, ...group: string[]) => ({ group, message })
const folders = (...names: string[]) => names.map((name) => `**/${name}/**`)
const dsh = ban('Only src/dsh/ knows DSH: use a port.', '@deepseek-ai/**', ...folders('common', 'v0.1', 'v0.2'))
const layer = (files: string, ...patterns: ReturnType<typeof ban>[]) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})
const upward = (...names: string[]) =>
  ban('Imports point one way: entry points, flows, features, platform, ports.', ...folders(...names))

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'react', 'jsx-a11y', 'vitest'],
  categories: { correctness: 'error' },
  ignorePatterns: ['lib', 'dist'],
  rules: {
    'import/no-cycle': 'error',
    'react/rules-of-hooks': 'error',
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    'vitest/require-mock-type-parameters': 'off',
    'vitest/valid-expect': ['error', { maxArgs: 2 }],
    'vitest/expect-expect': ['error', { assertFunctionNames: ['expect*', 'assert*', 'fc.assert'] }],
    // No element exists for a splitter, and a native one would not take DSH's styles.
    'jsx-a11y/prefer-tag-over-role': 'off',
    // It does not know the global `aria-description`. The accessibility scan checks ARIA on the real page.
    'jsx-a11y/role-supports-aria-props': 'off',
    // Terminals and git speak in control characters.
    'no-control-regex': 'off',
  },
  overrides: [
    {
      files: ['src/**', 'dev/**', 'bench/**'],
      excludeFiles: ['**/*.test.ts', '**/*.js'],
      rules: {
        'typescript/explicit-module-boundary-types': 'error',
        'typescript/no-unsafe-argument': 'error',
        'typescript/no-unsafe-assignment': 'error',
        'typescript/no-unsafe-call': 'error',
        'typescript/no-unsafe-member-access': 'error',
        'typescript/no-unsafe-return': 'error',
      },
    },
    layer('src/flows/**', dsh),
    ...FEATURES.map((name) =>
      layer(`src/${name}/**`, dsh, upward('flows', ...FEATURES.filter((other) => other !== name))),
    ),
    layer('src/platform/**', dsh, upward('flows', ...FEATURES)),
    layer('src/dsh/**', upward('flows', 'platform', ...FEATURES)),
    layer('src/dsh/ports/**', dsh, upward('flows', 'platform', ...FEATURES)),
  ],
})
