// The glossary: what a model under Codex does where a text names one of Claude Code's tools.
import { groupBy, unique } from '../../base/collections.ts';

interface ToolRow {
  pattern: string;
  instead: string;
  /** What the model is told to do gets less done than the tool would. */
  fallsShort?: true;
}

/** These names are everyday words too, so they count only before the word "tool". */
const asTool = (names: string): string => `(?:${names})(?=(?:\`|\\*\\*)? tool)`;

const GLOSSARY: ToolRow[] = [
  {
    pattern: 'TodoWrite|TodoRead|TaskCreate|TaskUpdate|TaskList|TaskGet',
    instead: 'keep the list with `update_plan`, or in your replies if you lack that',
  },
  { pattern: 'AskUserQuestion', instead: 'ask the user and wait for the answer' },
  { pattern: 'ExitPlanMode', instead: 'present the plan and wait for approval' },
  {
    pattern: `${asTool('Task|Agent')}|subagent_type`,
    instead: 'use `spawn_agent`, with the subagent as `agent_type` and no history',
  },
  { pattern: 'SendMessage', instead: 'message the subagent with your subagent tools' },
  { pattern: asTool('Skill|SlashCommand'), instead: "read that skill's `SKILL.md` and follow it" },
  { pattern: 'WebFetch|WebSearch', instead: 'use your web tool' },
  { pattern: asTool('Read|Grep|Glob'), instead: 'use `cat`, `sed -n` or `rg` in the shell' },
  { pattern: `NotebookEdit|MultiEdit|${asTool('Edit|Write')}`, instead: 'use `apply_patch`' },
  {
    pattern: 'BashOutput|KillShell|KillBash|TaskOutput|TaskStop',
    instead: 'use the session of the running command, or your subagent tools',
  },
  { pattern: 'EnterPlanMode', instead: 'change nothing until the user approves a plan', fallsShort: true },
  { pattern: 'EnterWorktree|ExitWorktree', instead: 'use `git worktree`', fallsShort: true },
  { pattern: 'TeamCreate|TeamDelete', instead: 'use ordinary subagents', fallsShort: true },
  {
    pattern: `CronCreate|ScheduleWakeup|${asTool('Workflow|Artifact|Monitor')}`,
    instead: 'do without and say so',
    fallsShort: true,
  },
];

const ANY_TOOL = new RegExp(`\\b(?:${GLOSSARY.map(({ pattern }) => `(${pattern})`).join('|')})\\b`, 'g');
const GLOSSARY_LEAD = 'Some of your instructions name tools of Claude Code, which you lack.';

export type NamedTool = Omit<ToolRow, 'pattern'> & { name: string };

/** Each such tool once, in the order of the text. */
export function claudeToolsIn(text: string): NamedTool[] {
  const found = new Map<string, NamedTool>();
  for (const match of text.matchAll(ANY_TOOL)) {
    const [name, ...groups] = match;
    const row = GLOSSARY[groups.indexOf(name)];
    // In quotes a tool's name is data, as in a sample of settings or of a script.
    const isData = text[match.index - 1] === '"' && name !== 'subagent_type';
    if (row && !isData) found.set(name, { name, instead: row.instead, fallsShort: row.fallsShort });
  }
  return [...found.values()];
}

/** The names of those that have no working counterpart, as a note shows them. Empty when all have one. */
export function lackingCounterpart(tools: NamedTool[]): string {
  return tools.flatMap(({ name, fallsShort }) => (fallsShort ? name : [])).join(', ');
}

export function glossaryLines(tools: NamedTool[]): string[] {
  return [...groupBy(tools, ({ instead }) => instead)].map(
    ([instead, named]) => `For ${unique(named.map(({ name }) => `\`${name}\``)).join(', ')}, ${instead}.`,
  );
}

/** Those for which `known`, a text that the model has, holds no line of a glossary. */
export function unexplained(tools: NamedTool[], known: string): NamedTool[] {
  const lines = known.match(/For `.*/g) ?? [];
  return tools.filter(
    ({ name, instead }) => !lines.some((line) => line.includes(`\`${name}\``) && line.includes(instead)),
  );
}

/** One paragraph, or none for no tools. */
export function glossaryOf(tools: NamedTool[]): string[] {
  const lines = glossaryLines(tools).map((line) => `- ${line}`);
  return lines.length > 0 ? [[GLOSSARY_LEAD, ...lines].join('\n')] : [];
}
