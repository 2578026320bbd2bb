// The glossary: what a model under Codex does where a text names one of Claude Code's tools or bundled skills.
// A search of prose only ever adds a line for the model. Outcomes rest on the lists of tools in frontmatter.
import { groupBy, unique } from '../../base/collections.ts';
import { ADD_WORKTREE } from './agents.ts';

interface ToolRow {
  names?: string;
  /** These names are everyday words too, so in prose they count only before the word "tool". */
  words?: string;
  instead: string;
  /** What the model is told to do gets less done than the tool would. */
  fallsShort?: true;
}

const TOOL_ROWS: ToolRow[] = [
  {
    names: 'TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet',
    instead: 'keep the list with `update_plan`, or in your replies if you lack that',
  },
  {
    names: 'AskUserQuestion',
    instead:
      'call `request_user_input_async` or `request_user_input` and wait in the same turn; if neither works, or no answer comes in a few minutes, end your turn with the question',
  },
  { names: 'ExitPlanMode', instead: 'present the plan and wait for approval' },
  {
    names: 'subagent_type',
    words: 'Task Agent',
    instead: 'use `spawn_agent`, with the subagent as `agent_type` and no history',
  },
  { names: 'SendMessage ListAgents', instead: 'use your subagent tools' },
  { words: 'Skill SlashCommand', instead: "read that skill's `SKILL.md` and follow it" },
  { names: 'WebFetch WebSearch', instead: 'use your web tool' },
  { words: 'Read Grep Glob', instead: 'use `cat`, `sed -n` or `rg` in the shell' },
  { names: 'NotebookEdit MultiEdit', words: 'Edit Write', instead: 'use `apply_patch`' },
  {
    names: 'BashOutput KillShell KillBash TaskOutput TaskStop',
    instead: 'use the session of the running command, or your subagent tools',
  },
  {
    names: 'ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool',
    instead: 'use `list_mcp_resources` or `read_mcp_resource`',
  },
  { names: 'ToolSearch', instead: 'look for the tool among your own' },
  { names: 'ReportFindings SendUserMessage', instead: 'say it in your reply' },
  { names: 'EnterPlanMode', instead: 'change nothing until the user approves a plan', fallsShort: true },
  { names: 'EnterWorktree ExitWorktree', instead: 'use `git worktree`', fallsShort: true },
  { names: 'TeamCreate TeamDelete', words: 'Workflow', instead: 'use ordinary subagents', fallsShort: true },
  { words: 'Monitor', instead: 'start the command and poll its session', fallsShort: true },
  { words: 'LSP', instead: "use `rg` and the project's own checks", fallsShort: true },
  {
    names: `CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger PushNotification ReadNotifications
      RefreshMcpTools ProposeGoal ProposeSkills OfferChromeSetup ShowOnboardingRolePicker`,
    words: 'Artifact Projects',
    instead: 'do without and say so',
    fallsShort: true,
  },
];

/** What a text may ask of a spawn, and `spawn_agent` does not offer. */
const SPAWN_ROWS: (NamedTool & { pattern: RegExp })[] = [
  {
    name: 'isolation',
    pattern: /\bisolation\W{1,6}worktree\b/,
    instead: `before each such spawn run \`${ADD_WORKTREE}\` with a new ID, asking to leave the sandbox, and tell the subagent to give that full path as \`workdir\` of every command and in every patch; if you cannot, run those agents one at a time`,
  },
  ...['Explore', 'Plan'].map((name) => ({
    name,
    pattern: new RegExp(`\\b${name}\\W{1,3}(?:sub-?)?agent|subagent_type\\W{1,6}${name}\\b`),
    instead: 'give that as `agent_type` though it is not listed, or `explorer` if it is refused',
  })),
];

/** The skills that come with Claude Code. Codex has its own `/init`, `/compact`, `/goal` and the like. */
const BUNDLED_SKILL_ROWS: [names: string, instead: string][] = [
  [
    'simplify',
    'go over the changed code for duplication, needless complexity and waste, and fix that with no change in behaviour',
  ],
  [
    'code-review',
    'review the diff, or the named branch or pull request, for bugs, and report each with its file and line',
  ],
  [
    'security-review',
    "review the branch's changes for flaws that could be exploited, and report each with its file, line, severity and fix",
  ],
  [
    'loop',
    'repeat the task within this turn, sleeping for the interval between rounds, and say that it ends with the turn',
  ],
  ['verify run', 'start the program and try the change as its user would'],
  [
    'batch',
    'split the change into independent parts and, once the user agrees, give each to a subagent in a `git worktree`',
  ],
  [
    'deep-research',
    'search the web from several angles, check the sources against each other, and report with citations',
  ],
  [
    `schedule debug doctor dataviz claude-api update-config fewer-permission-prompts workflow-authoring plugin-authoring
    run-skill-generator`,
    'say that only Claude Code has it, and do what you can without',
  ],
];

const namesIn = (list = ''): string[] => list.split(/\s+/).filter(Boolean);
const anyOf = (names: string[]): string => `(?:${names.join('|')})`;

const ROW_OF_TOOL = new Map(
  TOOL_ROWS.flatMap((row) => [...namesIn(row.names), ...namesIn(row.words)].map((name) => [name, row] as const)),
);
const BUNDLED_SKILLS = new Map(
  BUNDLED_SKILL_ROWS.flatMap(([names, instead]) => namesIn(names).map((name) => [name, instead] as const)),
);

const [TOOL_NAME, TOOL_WORD] = (['names', 'words'] as const).map((key) =>
  anyOf(TOOL_ROWS.flatMap((row) => namesIn(row[key]))),
);
const ANY_TOOL = new RegExp(`\\b(?:${TOOL_NAME}|${TOOL_WORD}(?=(?:\`|\\*\\*)? tool))\\b`, 'g');

const SKILL_NAME = anyOf([...BUNDLED_SKILLS.keys()]);
/** A slash that begins a word, also in emphasis or code, but not in a link, a glob or a route such as `GET /verify`. */
const COMMAND_SLASH =
  /\/(?<=(?:^|[\s"'“([])[*_`]{0,3}\/)(?<!(?:GET|POST|PUT|PATCH|DELETE) `?\/|\]\(\/)(?:(?<!\*\/)|(?=[\w-]+\*))/;
const NAME_ENDS = /(?![\w/-]|[.:?]\w)/;
const ANY_BUNDLED_SKILL = new RegExp(
  `${COMMAND_SLASH.source}(${SKILL_NAME})${NAME_ENDS.source}|\\b[Tt]he \`?(${SKILL_NAME})\`? skill\\b|\\bSkill\\((?:skill\\W{1,4}|["'])?(${SKILL_NAME})${NAME_ENDS.source}`,
  'gm',
);

const GLOSSARY_LEAD = 'Some of your instructions name tools or skills of Claude Code, which you lack.';

export const READING_TOOLS = ['Read', 'Grep', 'Glob'];

export interface NamedTool {
  /** A bundled skill's begins with `/`. */
  name: string;
  instead: string;
}

/** Each such tool once, and then each bundled skill whose name is not among `ownSkills`. */
export function claudeToolsIn(text: string, ownSkills: Set<string> = new Set()): NamedTool[] {
  return [...builtInToolsIn(text), ...bundledSkillsIn(text, (name) => ownSkills.has(name))];
}

export function builtInToolsIn(text: string): NamedTool[] {
  // In quotes a tool's name is data, as in a sample of settings or of a script.
  const named = [...text.matchAll(ANY_TOOL)].filter(
    ({ 0: name, index }) => text[index - 1] !== '"' || name === 'subagent_type',
  );
  const tools = unique(named.map(([name]) => name)).map((name) => ({
    name,
    instead: ROW_OF_TOOL.get(name)?.instead ?? '',
  }));
  return [...tools, ...spawnChoicesIn(text)];
}

export function spawnChoicesIn(text: string): NamedTool[] {
  return SPAWN_ROWS.flatMap(({ pattern, ...row }) => (text.includes(row.name) && pattern.test(text) ? row : []));
}

/** Whoever reads the line may have a skill of that name which `isOwn` cannot know of, so the line allows for that. */
export function bundledSkillsIn(text: string, isOwn: (name: string) => boolean): NamedTool[] {
  return unique(
    [...text.matchAll(ANY_BUNDLED_SKILL)].map(([, typed, spoken, called = '']) => typed ?? spoken ?? called),
  )
    .filter((name) => !isOwn(name))
    .map((name) => ({ name: `/${name}`, instead: `unless you have such a skill, ${BUNDLED_SKILLS.get(name)}` }));
}

/** The tools in a frontmatter's list, such as `allowed-tools`, that have no working counterpart. */
export function lackingCounterpart(listed: string[]): string[] {
  return unique(listed.map((entry) => entry.replace(/\(.*/s, ''))).filter((name) => ROW_OF_TOOL.get(name)?.fallsShort);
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
