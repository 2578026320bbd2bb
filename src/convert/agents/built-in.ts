// Claude's own agents. Codex refuses to spawn a name that it has no role for, so each that a setup names gets one.
import type { SourceItem } from '../../model/item.ts';
import type { Agent, ScopeSetup, Skill } from '../../model/setup.ts';
import { scalarText } from '../../base/json.ts';

type BuiltIn = Pick<Agent, 'name' | 'description' | 'prompt' | 'frontmatter'>;

export const DEFAULT_AGENT = 'general-purpose';

const READ_ONLY = { tools: ['Read', 'Grep', 'Glob', 'Skill', 'WebFetch', 'WebSearch', 'mcp__*'] };

const BUILT_IN: BuiltIn[] = [
  {
    name: DEFAULT_AGENT,
    description: 'Does any task with all your tools. Use it where your instructions ask for this agent.',
    prompt: 'Do the whole task that you are given. End with a short report of what you did and found.',
    frontmatter: {},
  },
  {
    name: 'Explore',
    description: 'Searches and reads the code, and changes nothing. Use it where your instructions ask for this agent.',
    prompt: 'Answer by searching and reading. You cannot change anything. Report what you found, with paths and lines.',
    frontmatter: READ_ONLY,
  },
  {
    name: 'Plan',
    description: 'Designs a change without making it. Use it where your instructions ask for this agent.',
    prompt:
      'Study the code and design the change that you are asked about. You cannot change anything. Report the steps in order, the files that each touches, and the choices that you weighed.',
    frontmatter: READ_ONLY,
  },
];

/** `Explore` and `Plan` are everyday words, so each counts only where the text plainly means an agent. */
function namePattern(name: string): RegExp {
  if (name === DEFAULT_AGENT) return /\bgeneral-purpose\b/;
  const marks = '[\\\\`*"\']*';
  const agent = '(?:[Ss]ub-?)?[Aa]gent';
  const inList = `(?:${marks}(?:,|/|,? and|,? or) ?${marks}(?:Explore|Plan|${DEFAULT_AGENT}))*`;
  const before = [
    `(?:${agent}s?|_type|\\btype)${marks} ?[:=(] ?`,
    `(?:${agent}s?|_type)${marks} (?:type |named |like )?(?=[\`*"'])`,
    `\\bTask ?\\(|@(?:agent-)?`,
    `\\b(?:[Ll]aunch|[Ss]pawn|[Dd]ispatch|[Dd]elegate\\b[^.\\n]{0,40}? to) (?:an? |the |\\d+ )?`,
  ];
  const after = `\\b${name}${inList}${marks}[ -](?:${agent}|task\\b)`;
  const quotedNearAgent = `${agent}.{0,80}\`${name}\`|\`${name}\`.{0,80}${agent}`;
  return new RegExp(`(?:${before.join('|')})${marks}${name}\\b|${after}|${quotedNearAgent}`);
}

/** The built-in agent of that name, as if `owner` had defined it. */
export function builtInAgent(name: string, { id, scope, source }: SourceItem): Agent | undefined {
  const found = BUILT_IN.find((agent) => agent.name === name);
  return found && { ...found, id, kind: 'agent', scope, source, label: name, notes: [] };
}

/** Each belongs to the first item that names it. */
export function builtInAgentsNamedIn({ instructions, skills, agents, hooks, outputStyles }: ScopeSetup): Agent[] {
  const texts = [
    ...instructions.map((one) => [one, one.text] as const),
    ...skills.map((one) => [one, skillProse(one)] as const),
    ...agents.map((one) => [one, `${one.prompt}\n${JSON.stringify(one.frontmatter.tools)}`] as const),
    ...hooks.map(
      (one) => [one, [JSON.stringify(one.handler), ...one.scripts.map(({ text }) => text)].join('\n')] as const,
    ),
    ...outputStyles.map((one) => [one, one.body] as const),
  ];
  return BUILT_IN.flatMap(({ name }) => {
    const pattern = namePattern(name);
    const [owner] = texts.find(([, text]) => text.includes(name) && pattern.test(text)) ?? [];
    return (owner && builtInAgent(name, owner)) ?? [];
  });
}

/** A skill often keeps the prompts for its subagents in files of their own. */
function skillProse({ body, files, frontmatter }: Skill): string {
  const pages = files
    .filter(({ path }) => /\.(?:md|txt)$/i.test(path))
    .map(({ bytes }) => new TextDecoder().decode(bytes));
  return [`agent: ${scalarText(frontmatter.agent)}`, body, ...pages].join('\n');
}
