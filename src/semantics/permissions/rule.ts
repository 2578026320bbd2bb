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

/** Undefined for text that is no rule. The specifier runs to the last `)`, so `A(x)|B(y)` is one rule, as in Claude. */
export function parseRule(text: string): Rule | undefined {
  const [, name, inner] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (name === undefined) return undefined;
  const tool = RENAMED_TOOLS.get(name) ?? name;
  if (inner === undefined || inner === '' || inner === '*') return { text, tool };
  return { text, tool, specifier: inner.replace(/\\([()\\])/g, '$1') };
}

/** Whether `text` is the pattern's parts, in order, with anything between them. It never backtracks. */
export function matchesParts(parts: string[], text: string): boolean {
  const [first = '', ...middle] = parts;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** `*` stands for any text. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesParts(pattern.split('*'), text);
}
