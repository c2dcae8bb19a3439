/** React and DSH's components come from DSH's module table, which only the loader script is handed. */
export const REQUIRE = '__dshDevdeskRequire'

export function sharedModule(name: string): unknown {
  return (Reflect.get(globalThis, REQUIRE) as (name: string) => unknown)(name)
}
