// Nobody should have to remember `apply` to stay safe. docs/guards-and-trust.md has the rules that this folder keeps.
import { dirname } from 'node:path';
import { unique } from '../../base/collections.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { underPolicy } from '../../claude/rules/settings/rows.ts';
import { DRILL_MODEL } from '../../model/protocol.ts';
import { areHooksDisabled } from '../hooks/select.ts';
import { instructionContext } from '../instructions/context.ts';
import type { Invocation } from '../open/invocation.ts';
import { changedSources, untabledInstructions } from './changed.ts';
import { hasSetup, followings, type Following } from './scopes.ts';
import { scriptNews, listed, followTable, type FollowedTable } from './table.ts';
import { isExposed, watchedFiles, displayPath } from './versions.ts';
import { exposedScripts, rewrittenScripts, withoutScripts, waitingRefusal } from './waiting.ts';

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

const TURN_STARTS = ['SessionStart', 'UserPromptSubmit'];
const TAKES_NEWS = [...TURN_STARTS, 'PreToolUse', 'PostToolUse'];
const OLD_COPIES = 'told:old-copies';

/** Each piece of news once in a conversation. `codex exec` shows no hook's message, so the model gets it too. */
export async function staleNotice(invocation: FollowedInvocation): Promise<Verdict> {
  const { payload, state, scopes } = invocation;
  const event = payload.hook_event_name;
  const isTurnStart = TURN_STARTS.includes(event);
  if (payload.agent_id !== undefined || !TAKES_NEWS.includes(event)) return verdictOf();
  const news = [...unconvertedNews(invocation), ...invocation.news].filter((one) => !state.read(`told:${one}`));
  // Comparing every skill is too much work for each tool call.
  const comparesFiles = isTurnStart && scopes.length > 0 && !state.read(OLD_COPIES);
  if ((news.length === 0 && !comparesFiles) || !invocation.claimForEvent('news')) return verdictOf();

  const oldCopies = comparesFiles ? await oldCopiesNews(invocation) : [];
  if (oldCopies.length > 0) state.write(OLD_COPIES, true);
  for (const one of news) state.write(`told:${one}`, true);
  if (news.length + oldCopies.length === 0) return verdictOf();
  const notice = `cc2codex: ${[...news, ...oldCopies].join(' ')} Run \`cc2codex apply\` to bring Codex up to date.`;
  return verdictOf({
    messages: [notice],
    contexts: [
      `${notice} That is for the user to do, in their own terminal: tell them once, and go on with your work.`,
    ],
  });
}

function unconvertedNews({ scopes }: FollowedInvocation): string[] {
  return scopes
    .filter(({ reach, root }) => reach === 'unconverted' && hasSetup(root))
    .slice(0, 1)
    .map(
      ({ root }) =>
        `The Claude Code setup in ${root} is not converted. Its deny and ask rules hold, but its hooks, instructions, ` +
        'skills and servers are absent. In a repository that is not yours to change, add `--private` to the next command.',
    );
}

async function oldCopiesNews(invocation: FollowedInvocation): Promise<string[]> {
  const paths: string[] = [];
  for (const following of invocation.scopes) {
    const place = { root: following.root, trust: following.table.scope === 'user' ? 'always' : 'never' } as const;
    for (const { path } of await changedSources(invocation, following))
      paths.push(displayPath(invocation, place, path));
  }
  return paths.length > 0 ? [`Codex has an older copy of ${listed(unique(paths))}.`] : [];
}
