// Nobody should have to remember `apply` to stay safe. docs/guards-and-trust.md has the rules that this folder keeps.
import { dirname } from 'node:path';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { underPolicy } from '../../claude/rules/settings/rows.ts';
import { DRILL_MODEL } from '../../model/protocol.ts';
import { areHooksDisabled } from '../hooks/select.ts';
import { instructionContext } from '../instructions/index.ts';
import type { Invocation } from '../invocation.ts';
import { untabledInstructions } from './instructions.ts';
import { scriptNews } from './news.ts';
import { staleNotice } from './notice.ts';
import { exposedScripts, rewrittenScripts, withoutScripts } from './scripts.ts';
import { followings, type Following } from './sources.ts';
import { followTable, type FollowedTable } from './table.ts';
import { isExposed, watchedFiles } from './versions.ts';
import { waitingRefusal } from './waiting.ts';

/** An invocation whose tables are as their sources now have them. */
export interface FollowedInvocation extends Invocation {
  scopes: Following[];
  /** Where Codex does not do what the settings say, in sentences. */
  news: string[];
}

export async function followSources(opened: Invocation): Promise<FollowedInvocation> {
  // A bundled plugin has no Claude files to follow, and a drill is to leave no record.
  if (opened.entry.startsWith('bundle:') || opened.payload.model === DRILL_MODEL)
    return { ...opened, scopes: [], news: [] };
  const scopes = followings(opened);
  const followed: FollowedTable[] = [];
  for (const following of scopes) followed.push(await followTable(opened, following, followed[0]?.policy));
  const declared = followed.map(({ table }) =>
    table.scope === 'project' && !opened.isProjectTrusted
      ? { ...table, settings: undefined, waitingGuards: undefined }
      : table,
  );
  const policy = followed[0]?.policy;
  const isDisabled = areHooksDisabled({ ...opened, all: declared });
  const ruled = policy ? declared.map((table) => underPolicy(table, policy, isDisabled)) : declared;
  // After `eject` the scripts lie where Codex's sandbox allows no write, and no `apply` could take a change in.
  const scripts = exposedScripts({ ...opened, all: ruled.filter((_, index) => scopes[index]?.reach !== 'ejected') });
  const rewritten = await rewrittenScripts(opened, scripts);
  const tables = ruled.map((table) => withoutScripts(opened, table, rewritten));
  const bundles = opened.all.filter(({ bundle }) => bundle);
  const sources = scopes.flatMap((following) => following.sources);
  const isHome = opened.entry === 'home';
  const runsProject = opened.own.some(({ scope }) => scope === 'project');
  return {
    ...opened,
    all: [...tables, ...bundles],
    own: tables.filter(({ scope }) => (scope === 'project' ? runsProject : isHome)),
    settingsDir: scopes.at(-1)?.root,
    watched: [...sources.flatMap((source) => watchedFiles(opened, source)), ...scripts.map((path) => dirname(path))],
    staysAwake: sources.some((source) => isExposed(opened, source)),
    scopes,
    news: [...followed.flatMap(({ news }) => news), ...scriptNews(opened, rewritten)],
  };
}

/** The event's verdict, unless a waiting guard refuses the call first, and with what is out of date. */
export async function withFollowing(invocation: FollowedInvocation, handle: () => Promise<Verdict>): Promise<Verdict> {
  const { hook_event_name: event, model } = invocation.payload;
  if (model === DRILL_MODEL) return handle();
  const refusal = waitingRefusal(invocation);
  if (refusal !== undefined) return verdictOf({ blocks: [refusal] });
  const verdict = await handle();
  // Codex drops the context of a refusal, so the news waits for the next event.
  if (isRefusedOrHalted(verdict)) return verdict;
  const isStart = ['SessionStart', 'UserPromptSubmit', 'SubagentStart'].includes(event) && invocation.scopes.length > 0;
  const edited = isStart ? instructionContext(invocation, [], await untabledInstructions(invocation)) : [];
  return mergeVerdicts([await staleNotice(invocation), verdict, verdictOf({ contexts: edited })]);
}
