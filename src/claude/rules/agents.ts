// What Claude Code brings to every setup's agents: three of its own, the names of its models, and worktrees.
import { tierOf } from '../../model/tiers.ts';

interface BuiltInAgent {
  name: string;
  prompt: string;
  tools?: string[];
}

export const DEFAULT_AGENT = 'general-purpose';

const READ_ONLY_TOOLS = ['Read', 'Grep', 'Glob', 'Skill', 'WebFetch', 'WebSearch', 'mcp__*'];

export const BUILT_IN_AGENTS: BuiltInAgent[] = [
  {
    name: DEFAULT_AGENT,
    prompt: 'Do the whole task that you are given. End with a short report of what you did and found.',
  },
  {
    name: 'Explore',
    prompt: 'Answer by searching and reading. You cannot change anything. Report what you found, with paths and lines.',
    tools: READ_ONLY_TOOLS,
  },
  {
    name: 'Plan',
    prompt:
      'Study the code and design the change that you are asked about. You cannot change anything. Report the steps in order, the files that each touches, and the choices that you weighed.',
    tools: READ_ONLY_TOOLS,
  },
];

/** An alias or an id, of which Codex would refuse every one. */
export function isClaudeModel(model: string): boolean {
  return tierOf(model) !== undefined || /claude|^(?:fable|best|default|inherit)\b/i.test(model);
}

/** Claude's own place and names. It lies in the project, which the sandbox lets an agent write. */
export const ADD_WORKTREE = 'git worktree add -b worktree-agent-ID .claude/worktrees/agent-ID';

/** Codex starts every agent in its parent's folder, and a patch has no other. */
export const OWN_WORKTREE = [
  'Work in a git worktree of your own.',
  `Unless your task names one, first run \`${ADD_WORKTREE}\` with a new random ID, asking to leave the sandbox. Where nobody can be asked, \`git clone\` the repository to that path.`,
  'Give its full path as `workdir` of every command and in every file name of a patch, and change nothing outside it.',
  'At the end report its path and branch, or remove both if you changed nothing.',
].join(' ');
