/** Tools that only Claude Code has: how a text names each, and what the model should do instead. */
const CLAUDE_TOOLS: [pattern: string, instead: string][] = [
  ['TodoWrite|TodoRead|TaskCreate|TaskUpdate|TaskList|TaskGet', 'keep a plan or checklist'],
  ['AskUserQuestion', 'ask the user and wait for the answer'],
  ['EnterPlanMode|ExitPlanMode', 'present the plan and wait for approval'],
  ['(?:Task|Agent)(?=(?:`|\\*\\*)? tool)|subagent_type', 'use `spawn_agent`, with the subagent as `agent_type`'],
  ['(?:Skill|SlashCommand)(?=(?:`|\\*\\*)? tool)', "read that skill's `SKILL.md` and follow it"],
  ['WebFetch|WebSearch', 'use web search'],
  ['NotebookEdit|MultiEdit', 'use `apply_patch`'],
  ['BashOutput|KillShell|KillBash|TaskOutput|TaskStop', 'use the session of the running command'],
  ['EnterWorktree|ExitWorktree', 'use `git worktree`'],
  ['TeamCreate|TeamDelete|SendMessage', 'use your subagent tools'],
  ['CronCreate|ScheduleWakeup|(?:Workflow|Artifact|Monitor)(?=(?:`|\\*\\*)? tool)', 'do without and say so'],
];

const ANY_TOOL = new RegExp(`\\b(?:${CLAUDE_TOOLS.map(([pattern]) => `(${pattern})`).join('|')})\\b`, 'g');

/** Each such tool in `text`, with its stand-in. */
export function claudeToolsIn(text: string): Map<string, string> {
  const found = new Map<string, string>();
  // Unlike matchAll, exec does not copy the expression for each of thousands of texts.
  for (let match = ANY_TOOL.exec(text); match; match = ANY_TOOL.exec(text)) {
    const [name, ...groups] = match;
    // In quotes a tool's name is data, as in a sample of settings or of a script.
    if (text[match.index - 1] === '"' && name !== 'subagent_type') continue;
    found.set(name, CLAUDE_TOOLS[groups.indexOf(name)]?.[1] ?? '');
  }
  return found;
}
