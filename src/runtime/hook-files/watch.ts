// Hooks run outside the sandbox, and a program that the model runs can rewrite their files without naming them. So
// each event first looks at those files, and a hook whose files the model changed is confined to the sandbox.
import { unique, inBrief } from '../../base/collections.ts';
import { realPathOf } from '../../base/disk.ts';
import { fromHome, isWithin, pathWithin } from '../../base/paths.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { CODEX_EVENTS } from '../../model/hooks.ts';
import { DRILL_MODEL } from '../../model/protocol.ts';
import type { TableHook } from '../../model/table/guards.ts';
import { trustedTables } from '../guards/rules.ts';
import { changesNothing } from '../guards/steering.ts';
import type { Invocation, WatchedPlace } from '../open/invocation.ts';
import { isEjectedAt } from '../open/tables.ts';
import { permissionMode } from '../transcript/turn.ts';
import { type Action, isWritingTool } from '../tools/action.ts';
import { acceptPlace, doubtedFiles, readLedger, scanPlace } from './ledger.ts';
import { inClaudeFolder, placeKey, placesOf, scriptsOf, uniquePlaces } from './places.ts';
import { afterClockTick, beginCall, renewSpans, spansAt } from './spans.ts';

const MOST_NAMED_FILES = 3;

/** The invocation, with what each place of a hook holds now. */
export function withHookFiles<Opened extends Invocation>(invocation: Opened): Opened {
  const { payload, checkout, projectDir, startDir } = invocation;
  if (payload.model === DRILL_MODEL) return invocation;
  const hooks = trustedTables(invocation).flatMap((table) => table.hooks ?? []);
  const scripts = hooks.flatMap((hook) => scriptsOf(invocation, hook));
  const writable = [checkout?.root ?? projectDir, startDir].map(realPathOf);
  const isInReach = (path: string): boolean => writable.some((top) => isWithin(realPathOf(path), top));
  const places = uniquePlaces(hooks.flatMap((hook) => placesOf(invocation, hook)))
    .map((place) => {
      const own = scripts.filter((script) => isWithin(script, place.folder));
      return { place, isExposed: [place.folder, ...own].some(isInReach), before: readLedger(invocation, place) };
    })
    // The home's hooks are out of reach here, but may have been changed where Codex worked on dotfiles.
    .filter(({ isExposed, before }) => isExposed || before);

  let lastCallEnd = 0;
  const ownPlaces = invocation.own.flatMap((table) => table.hooks ?? []).flatMap((hook) => placesOf(invocation, hook));
  const hookPlaces = unique(places.map(({ place }) => place.root)).flatMap((root) => {
    const here = places.filter(({ place }) => place.root === root);
    // Around each call the entry that runs those hooks looks, and the others go by what it last found.
    if (payload.tool_name && here.every(({ before }) => before) && !ownPlaces.some((place) => place.root === root))
      return here.map(({ place, isExposed, before }) => ({ ...place, isExposed, doubted: doubtedFiles(before) }));
    const now = Date.now();
    const spans = spansAt(invocation, root, now);
    for (const { call, to = 0 } of spans) if (call) lastCallEnd = Math.max(lastCallEnd, to);
    const scanned = here.map(({ place, isExposed, before }): WatchedPlace => {
      const gitRoot = isExposed ? checkout?.root : undefined;
      const ledger = scanPlace(invocation, place, before, { now, spans, scripts, gitRoot });
      return { ...place, isExposed, doubted: doubtedFiles(ledger) };
    });
    renewSpans(invocation, root, spans, Math.min(...here.map(({ before }) => before?.scannedAt ?? now)));
    return scanned;
  });
  return { ...invocation, hookPlaces, lastCallEnd };
}

/** The places that hold a change which nobody has accepted: all of them, or one hook's. */
export function doubtedPlaces(invocation: Invocation, hook?: TableHook): WatchedPlace[] {
  const doubted = (invocation.hookPlaces ?? []).filter((place) => Object.keys(place.doubted).length > 0);
  // There the model's own commands have no sandbox either.
  if (doubted.length === 0 || permissionMode(invocation) === 'bypassPermissions') return [];
  const keys = hook && placesOf(invocation, hook).map(placeKey);
  return doubted.filter((place) => keys?.includes(placeKey(place)) ?? true);
}

/** For a call that goes ahead. `agreed` are the paths under `.claude/` that it has leave to change. */
export async function watchCall(invocation: Invocation, { shell, calls }: Action, agreed: string[]): Promise<void> {
  if (!isWritingTool(invocation.payload)) return;
  const onlyLooks = shell && changesNothing(shell.script) && !calls.some(({ name }) => /^(Write|Edit)$/.test(name));
  const exposed = (invocation.hookPlaces ?? []).filter(({ isExposed }) => isExposed);
  const isWatched = exposed.length > 0 && !onlyLooks && permissionMode(invocation) !== 'bypassPermissions';
  const roots = [...(isWatched ? exposed : []), ...agreed.flatMap((path) => inClaudeFolder(path) ?? [])];
  for (const root of unique(roots.map((one) => one.root))) beginCall(invocation, root, agreed);
  // A server can write at once. A command or a patch must first wait for its sandbox.
  if (roots.length > 0 && invocation.payload.tool_name?.startsWith('mcp__')) await afterClockTick(Date.now());
}

/** The sentence of a question whose yes accepts the changes. Nothing where there are none. */
export function acceptanceOffer(invocation: Invocation): string | undefined {
  const places = doubtedPlaces(invocation);
  if (places.length === 0) return undefined;
  return `A yes lets hooks use ${changedFiles(invocation, places)}, as the model left it, outside the sandbox.`;
}

export function acceptChanges(invocation: Invocation): void {
  for (const place of doubtedPlaces(invocation)) acceptPlace(invocation, place);
}

/** What has happened to these places, and what ends it. */
export function confinementNews(invocation: Invocation, places: WatchedPlace[]): string {
  const isEjected = (['project', 'user'] as const).some((scope) =>
    isEjectedAt(invocation, scope, invocation.projectDir),
  );
  return (
    `cc2codex: ${changedFiles(invocation, places)} changed while the model worked, so the hooks that use it run inside ` +
    "Codex's sandbox, and approve nothing. Look at the change. " +
    `Then commit${isEjected ? ' or edit it' : ' it or run `cc2codex apply`'} to accept it, or restore it.`
  );
}

/** Once in a conversation. `codex exec` shows no hook's message, so the model gets it too. */
export function withConfinementNotice(invocation: Invocation, verdict: Verdict): Verdict {
  const { payload, state } = invocation;
  // Codex drops the context of a refusal.
  if (
    payload.agent_id !== undefined ||
    !CODEX_EVENTS[payload.hook_event_name].takesContext ||
    isRefusedOrHalted(verdict)
  )
    return verdict;
  const untold = doubtedPlaces(invocation).filter((place) => state.claim(`confined:${placeKey(place)}`));
  if (untold.length === 0) return verdict;
  const notice = confinementNews(invocation, untold);
  const forModel = `${notice} That is for the user to do: tell them once, and go on with your work.`;
  return mergeVerdicts([verdictOf({ messages: [notice], contexts: [forModel] }), verdict]);
}

function changedFiles({ projectDir, home }: Invocation, places: WatchedPlace[]): string {
  const paths = unique(places.flatMap(({ doubted }) => Object.keys(doubted)));
  return inBrief(
    paths.map((path) => pathWithin(projectDir, path) ?? fromHome(path, home)),
    MOST_NAMED_FILES,
  );
}
