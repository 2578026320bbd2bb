/** `Tool` or `Tool(specifier)`. */
export interface Rule {
  /** As written. */
  text: string;
  /** Today's name of the tool. It may hold `*`. */
  tool: string;
  /** Absent when the rule covers every use of the tool. */
  specifier?: string;
}

const RENAMED_TOOLS = new Map([
  ['Task', 'Agent'],
  ['SlashCommand', 'Skill'],
]);

/** The two parts as written. The specifier runs to the last `)`, so `A(x)|B(y)` is one rule, as in Claude. */
export function splitRule(text: string): (string | undefined)[] {
  return /^([^\s()][^()]*)(?:\((.*)\))?$/s.exec(text)?.slice(1) ?? [];
}

/** Undefined for text that is no rule. */
export function parseRule(text: string): Rule | undefined {
  const [name, inner] = splitRule(text.trim());
  if (name === undefined || /\s/.test(name)) return undefined;
  const tool = RENAMED_TOOLS.get(name) ?? name;
  if (inner === undefined || inner === '' || inner === '*') return { text, tool };
  return { text, tool, specifier: inner.replace(/\\([()\\])/g, '$1') };
}
