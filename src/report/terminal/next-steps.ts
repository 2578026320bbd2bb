import { isCommittable, type Plan } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';

/** The command that a view belongs to. */
export interface CommandRun {
  command: 'plan' | 'apply' | 'check';
  /** The flags that a follow-up `apply` must repeat, quoted for a shell and each with a space before it. */
  flags: string;
  isTrusting: boolean;
  /** `--strict` met a `manual` or `invalid` item. */
  isRefusedAsStrict: boolean;
  isWritten: boolean;
  /** Every command and server that trust switches on. */
  switchedOn: { scope: Scope; id: string; what: string }[];
}

export function hasConflicts({ changes }: Pick<Plan, 'changes'>): boolean {
  return changes.some(({ action }) => action === 'conflict');
}

/** What Codex would ignore for want of trust. */
export function inactiveParts({ trust }: Plan): string[] {
  const hasPersonalHooks = trust.untrustedHooks.some((scope) => scope !== 'project');
  return [
    trust.project === 'untrusted' && 'The hooks, rules, agents and config in `.codex/`: the project is not trusted.',
    trust.untrustedHooks.includes('project') && "The project's hook entries, and so its guards: they are not trusted.",
    hasPersonalHooks && 'Your personal hook entries, and so your guards: they are not trusted.',
  ].filter((part) => part !== false);
}

/** The last sentence of a view. */
export function nextStep(plan: Plan, run: CommandRun): string {
  const apply = (more: string = ''): string => `\`cc2codex apply${run.flags}${more}\``;
  const isInactive = inactiveParts(plan).length > 0;
  if (run.isRefusedAsStrict) {
    return 'Mend each `manual` and `invalid` item or leave it out with `--exclude`; until then `--strict` writes nothing.';
  }
  if (hasConflicts(plan)) return `Settle the conflicts, then run ${apply()}. Nothing was written.`;
  if (run.command === 'check') {
    return plan.changes.length > 0 ? `Run ${apply()} and commit the result.` : 'Nothing to do.';
  }
  if (plan.items.length === 0 && plan.changes.length === 0) {
    if (plan.hints.length > 0) return 'See "Worth doing" above.';
    return 'Run cc2codex in a project that has `.claude/`, `CLAUDE.md` or `.mcp.json`, or name one with `-C DIR`.';
  }
  if (run.command === 'plan' && plan.changes.length > 0) {
    if (run.isTrusting) return `Run ${apply(' --trust')} to write this.`;
    return `Run ${apply()} to write this${isInactive ? `, or ${apply(' --trust')} to also switch it on in Codex` : ''}.`;
  }
  if (plan.trust.obstacles.length > 0)
    return 'Mend what keeps Codex from running the hooks, then run `cc2codex verify`.';
  if (plan.trust.withheld.length > 0)
    return 'See why trust is withheld above. What you accept, you can trust when `codex` starts and asks.';
  if (isInactive) return `Run ${apply(' --trust')} to switch it on, or start \`codex\` and accept its trust prompts.`;
  const isShared = plan.items.length === 0 || plan.items.some(({ scope }) => scope === 'project');
  const hasCommittable = (isShared && plan.changes.some(isCommittable)) || plan.trust.granted.hooks.includes('project');
  const commit = 'Commit the project files: teammates and git worktrees get only what is committed. Then run';
  return `${hasCommittable ? commit : 'Run'} \`cc2codex verify\` to see that Codex loads it all.`;
}
