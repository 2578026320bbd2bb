import type { CodexEvent } from '../../model/codex-events.ts';
import type { Item } from '../../model/item.ts';
import { objectAt } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import type { Context } from '../converter.ts';

/** Our hook entries go into `hooks.json`, and Codex warns when the `config.toml` beside it has hooks too. */
export function withTwoFilesNote(items: Item[], events: CodexEvent[], { existing, layout }: Context): Item[] {
  const hasOwnHooks = Object.values(objectAt(existing.config.hooks)).some(
    (groups) => Array.isArray(groups) && groups.length > 0,
  );
  if (events.length === 0 || !hasOwnHooks) return items;
  const carrier =
    items.find(({ outcome }) => outcome === 'wrapped') ?? items.find(({ outcome }) => isConverted(outcome));
  const warning = note('hook-two-files', layout.config);
  return items.map((item) => (item === carrier ? { ...item, notes: [...item.notes, warning] } : item));
}
