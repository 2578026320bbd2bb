import { entryPlace, handlerOf, releasedCommand, runtimeEntry } from '../../codex/entries.ts';
import { handlersOf, parseHooksFile, runsRuntime } from '../../codex/hooks-file.ts';
import { textAt } from '../../base/lenient-disk.ts';
import { CODEX_EVENTS, type CodexEvent } from '../../model/codex-events.ts';
import type { Claim } from '../plan/claim.ts';
import { handlerHash, handlersFor } from '../plan/hook-entries.ts';
import { parsedText, type ScopeScan } from './scope-scan.ts';

/** The events whose hook entry has the text of release 0.1.0. For an entry that is gone, the locks tell. */
export function releasedEvents({ layout, places, outputs }: ScopeScan, claims: Claim[]): CodexEvent[] {
  const place = entryPlace(layout, places.project?.fromGitRoot ?? '.');
  const onDisk = handlersOf(parsedText(textAt(outputs.absolute(layout.hooks)), parseHooksFile)).filter(runsRuntime);
  const locked = new Set(claims.flatMap((claim) => (claim.type === 'hookEntry' ? claim.hash : [])));
  return (Object.keys(CODEX_EVENTS) as CodexEvent[]).filter((event) => {
    const command = releasedCommand(event, place);
    const present = onDisk.filter((handler) => handler.event === event);
    if (present.length > 0) return present.some(({ fields }) => fields.command === command);
    const forms = [
      { event, fields: handlerOf(event, command) },
      ...handlersFor(runtimeEntry(layout.hooks, event, place, command)),
    ];
    return forms.some((handler) => locked.has(handlerHash(handler)));
  });
}
