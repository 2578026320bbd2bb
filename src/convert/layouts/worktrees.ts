import type { Item } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Context, Converted } from '../converter.ts';
import { pathForModel } from '../paths.ts';
import { skillList } from './distant-skills.ts';

function isMissingInWorktrees({ layout, personal }: Context): boolean {
  return layout.hidesFromGit && personal?.project?.gitRoot !== undefined && personal.project.mainCheckout === undefined;
}

/** Codex has no way to add an agent while it runs. */
export function withWorktreeNotes(items: Item[], context: Context): Item[] {
  const isAffected = ({ kind, targets }: Item): boolean =>
    kind === 'agent' && targets.length > 0 && isMissingInWorktrees(context);
  return items.map((item) =>
    isAffected(item) ? { ...item, notes: [...item.notes, note('agent-not-in-worktrees')] } : item,
  );
}

/** A worktree made later has none of the files that git was told to ignore, but the home's entries run there too. */
export function convertForWorktrees(context: Context, own: Required<Converted>): Converted {
  if (!isMissingInWorktrees(context) || own.written.length === 0) return { items: [] };
  const lines = skillList('You also have these skills.', own.written, (file) => pathForModel(file, context));
  return {
    items: [],
    table: { skills: own.written.map(({ row }) => row), worktreeInstructions: lines.length > 0 ? [{ lines }] : [] },
    events: ['SessionStart', 'SubagentStart', 'PostCompact', 'UserPromptSubmit'],
  };
}

/** Where Codex does not load the project's entries, the home's run its table. */
export function convertStandIn({ layout, personal }: Context): Converted {
  const events = personal?.before.project?.events ?? [];
  if (!layout.hidesFromGit || !personal?.project?.needsStandIn || events.length === 0) return { items: [] };
  return { items: [], table: { runsProjectTable: true }, events };
}
