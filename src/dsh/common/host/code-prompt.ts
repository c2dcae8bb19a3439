/** Puts a runner's words in place of DSH's in one request. It depends on nothing but the two, so a prefix stays cached. */
import type { CodeRunner } from '../../ports/host/code-runner.ts'
import { RUN_CODE, type Assembly, type ToolSchema } from './code-mode.ts'

/** The paragraph of the SDK section that describes the stock language. */
const STOCK_LANGUAGE = /^`run_code` takes .*$/m

export function reword(assembly: Assembly, { wording, editTool }: CodeRunner, directEdit: boolean): Assembly {
  const rewordTool = (tool: ToolSchema): ToolSchema[] => {
    if (tool.name !== RUN_CODE) return [tool]
    const properties = tool.parameters.properties as Record<string, object>
    const code = { ...properties.code, description: wording.code }
    return [
      { ...tool, description: wording.tool, parameters: { ...tool.parameters, properties: { ...properties, code } } },
      ...(directEdit
        ? [{ name: editTool.name, description: editTool.description, parameters: editTool.parameters }]
        : []),
    ]
  }
  const rewordSection = ({ name, text }: Assembly['sections'][number]): string => {
    if (name === 'tools:code-only') {
      return text.replace('`run_code` is the only tool', `\`run_code\` and \`${editTool.name}\` are the only tools`)
    }
    if (name !== 'tools:sdk') return text
    return STOCK_LANGUAGE.test(text) ? text.replace(STOCK_LANGUAGE, () => wording.guide) : `${text}\n\n${wording.guide}`
  }
  return {
    ...assembly,
    tools: assembly.tools.flatMap(rewordTool),
    sections: assembly.sections.map((section) => ({ ...section, text: rewordSection(section) })),
  }
}
