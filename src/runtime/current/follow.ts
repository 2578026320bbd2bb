// Nobody should have to remember `apply` to stay safe. docs/guards-and-trust.md has the rules that this folder keeps.
import { join } from 'node:path';
import { applying, unique } from '../../base/collections.ts';
import { textAt, statOf, namesIn } from '../../base/disk.ts';
import { whileUnchanged } from '../../base/looks.ts';
import { pathWithin, shownSource } from '../../base/paths.ts';
import type { ChangedFile } from '../../base/stamps.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { underPolicy } from '../../claude/rules/settings/rows.ts';
import { layoutOf, isAgentsMd } from '../../model/layout.ts';
import { DRILL_MODEL } from '../../model/protocol.ts';
import { filesWithSection, type TableInstruction } from '../../model/table/instructions.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import { areHooksDisabled } from '../hooks/select.ts';
import { instructionContext } from '../instructions/context.ts';
import { eventClaims, tablesRunBy } from '../open/entries.ts';
import type { CodexPayload, Invocation } from '../open/invocation.ts';
import { openWithBundles, type Start } from '../open/open.ts';
import { changedSources } from './changed.ts';
import { localStoodInFor, entryNews } from './home.ts';
import { hasEntries, hasSetup, followings, type Following } from './scopes.ts';
import { MAY_BE_GIT, shortList, followTable, type FollowedTable } from './table.ts';
import { MAX_RULE_DEPTH, unconvertedInstructions } from './unconverted.ts';
import { waitingRefusal } from './waiting-guards.ts';

/** An invocation whose tables are as their sources now have them. */
export interface FollowedInvocation extends Invocation {
  scopes: Following[];
  /** Where Codex does not do what the settings say, in sentences. */
  news: string[];
}

const TURN_STARTS = ['SessionStart', 'UserPromptSubmit'];
const TAKES_NEWS = [...TURN_STARTS, 'PreToolUse', 'PostToolUse'];
const OLD_COPIES = 'told:old-copies';

/** The folder that holds it, if any, and a rule's name. */
const INSTRUCTION_FILE = /^(?:(.+?)\/)??(?:(?:\.claude\/)?CLAUDE\.md|CLAUDE\.local\.md|\.claude\/rules\/(.+)\.md)$/;

const forToolCalls = whileUnchanged<FollowedInvocation>();

/** Opens an event. All tool calls of a conversation get the same tables from the same files, so a resident keeps those. */
export function openFollowed(payload: CodexPayload, start: Start, bundle?: string): FollowedInvocation {
  const follow = (): FollowedInvocation => followSources(openWithBundles(payload, start, bundle));
  // A bundle tries again in time to install its packages.
  if (payload.tool_name === undefined || payload.model === DRILL_MODEL || bundle !== undefined) return follow();
  const followed = forToolCalls(payload.session_id, follow);
  return { ...followed, payload, claimForEvent: eventClaims(payload, followed.entry, followed.state) };
}

function followSources(opened: Invocation): FollowedInvocation {
  // A bundled plugin has no Claude files to follow, and a drill is to leave no record.
  if (opened.entry.startsWith('bundle:') || opened.payload.model === DRILL_MODEL)
    return { ...opened, scopes: [], news: [] };
  const scopes = followings(opened);
  const followed: FollowedTable[] = [];
  for (const following of scopes) followed.push(followTable(opened, following, followed[0]?.policy));
  const declared = followed.map(({ table }) =>
    table.scope === 'project' && !opened.isProjectTrusted
      ? { ...table, settings: undefined, waitingGuards: undefined }
      : table,
  );
  const policy = followed[0]?.policy;
  const isDisabled = areHooksDisabled({ ...opened, all: declared });
  const unconverted = unconvertedInstructions(opened, scopes);
  const tables = (policy ? declared.map((table) => underPolicy(table, policy, isDisabled)) : declared).map((table) =>
    table.scope === 'user' && unconverted.length > 0
      ? { ...table, instructions: [...(table.instructions ?? []), ...unconverted] }
      : table,
  );
  const runsProject = opened.own.some(({ scope }) => scope === 'project');
  return {
    ...opened,
    all: [...tables, ...opened.all.filter(({ bundle }) => bundle)],
    own: [...localStoodInFor(opened, scopes, tables), ...tablesRunBy(opened.entry, tables, runsProject)],
    settingsDir: scopes.at(-1)?.root,
    scopes,
    news: [...followed.flatMap(({ news }) => news), ...entryNews(opened, scopes, tables)],
  };
}

/** The event's verdict, unless a waiting guard refuses the call first, and with what is out of date. */
export async function withFollowing(invocation: FollowedInvocation, handle: () => Promise<Verdict>): Promise<Verdict> {
  const { payload, scopes } = invocation;
  if (payload.model === DRILL_MODEL) return handle();
  const refusal = waitingRefusal(invocation);
  if (refusal !== undefined) return verdictOf({ blocks: [refusal] });
  const verdict = await handle();
  // Codex drops the context of a refusal, so the news waits for the next event.
  if (isRefusedOrHalted(verdict)) return verdict;
  const isStart = [...TURN_STARTS, 'SubagentStart'].includes(payload.hook_event_name) && scopes.length > 0;
  const edited = isStart ? instructionContext(invocation, [], untabledInstructions(invocation, scopes)) : [];
  return mergeVerdicts([staleNotice(invocation), verdict, verdictOf({ contexts: edited })]);
}

/** Each piece of news once in a conversation. `codex exec` shows no hook's message, so the model gets it too. */
function staleNotice(invocation: FollowedInvocation): Verdict {
  const { payload, state, scopes } = invocation;
  const event = payload.hook_event_name;
  if (payload.agent_id !== undefined || !TAKES_NEWS.includes(event)) return verdictOf();
  const unconverted = unconvertedNews(invocation);
  const news = [...unconverted, ...invocation.news].filter((one) => !state.read(`told:${one}`));
  // Comparing every skill is too much work for each tool call.
  const comparesFiles = TURN_STARTS.includes(event) && scopes.length > 0 && !state.read(OLD_COPIES);
  if ((news.length === 0 && !comparesFiles) || !invocation.claimForEvent('news')) return verdictOf();

  const oldCopies = comparesFiles ? oldCopiesNews(invocation) : [];
  if (oldCopies.length > 0) state.write(OLD_COPIES, true);
  for (const one of news) state.write(`told:${one}`, true);
  const sentences = [...news, ...oldCopies];
  if (sentences.length === 0) return verdictOf();
  // On an older branch `apply` would take the guards out.
  const run = sentences.includes(MAY_BE_GIT) ? 'Only otherwise, run' : 'Run';
  const command = unconverted.some((one) => news.includes(one)) ? 'apply --trust' : 'apply';
  const notice = `cc2codex: ${sentences.join(' ')} ${run} \`cc2codex ${command}\` to bring Codex up to date.`;
  const forModel = `${notice} That is for the user to do, in their own terminal: tell them once, and go on with your work.`;
  return verdictOf({ messages: [notice], contexts: [forModel] });
}

function unconvertedNews(invocation: FollowedInvocation): string[] {
  const found = invocation.scopes.find((one) => one.reach === 'unconverted' && hasSetup(one.root));
  // The home's entry gives the instructions of a whole repository, and a package's come with the next `apply`.
  const what =
    !found?.isPackage && hasEntries(invocation, 'user')
      ? 'Its instructions and its deny and ask rules hold, but its hooks, skills, agents and servers are absent.'
      : 'Its deny and ask rules hold, but its hooks, instructions, skills and servers are absent.';
  return applying(
    found &&
      `The Claude Code setup in ${found.root} is not converted. ${what} In a repository that is not yours to change, add \`--private\` to the next command.`,
  );
}

function oldCopiesNews(invocation: FollowedInvocation): string[] {
  const paths = invocation.scopes.flatMap((following) => {
    const root = following.table.scope === 'user' ? undefined : following.root;
    return changedSources(invocation, following).map(({ path }) => shownSource(path, invocation.home, root));
  });
  return paths.length > 0 ? [`Codex has an older copy of ${shortList(unique(paths))}.`] : [];
}

/** The instruction files that reach the model without a row in a table: edited ones of an `AGENTS.md`, and new ones. */
function untabledInstructions(invocation: Invocation, scopes: Following[]): TableInstruction[] {
  const rows: TableInstruction[] = [];
  for (const following of scopes.filter((one) => answersFor(invocation, one))) {
    const { table } = following;
    const changes = changedSources(invocation, following);
    const { agentsMd } = layoutOf(table.scope);
    const inBlock = agentsMd ? filesWithSection(textAt(invocation.resolve(agentsMd)) ?? '') : [];
    const known = table.follows ? (table.follows.instructions ?? []) : inBlock;
    const tabled = (table.instructions ?? []).flatMap(({ file }) => file ?? []);
    const isKnown = (path: string): boolean => [...known, ...tabled].some((file) => invocation.resolve(file) === path);
    const isChanged = (file: string): boolean => changes.some(({ path }) => path === invocation.resolve(file));
    rows.push(
      // Codex reads an AGENTS.md by itself.
      ...known
        .filter((file) => !isAgentsMd(file))
        .map((file): TableInstruction => ({ file, live: isChanged(file) ? 'edited' : 'held' })),
      ...newFiles(changes)
        .filter((path) => !isKnown(path))
        .flatMap((path) => newRow(invocation, following, path)),
    );
  }
  return rows;
}

/** The home's entry stands in for a trusted project that has none. */
function answersFor(invocation: Invocation, { table, reach, isPackage }: Following): boolean {
  if (isPackage) return false;
  if (invocation.own.some(({ scope }) => scope === table.scope)) return true;
  if (table.scope !== 'project') return !hasEntries(invocation, 'user');
  return reach !== 'unconverted' && invocation.isProjectTrusted && !hasEntries(invocation, 'project');
}

function newFiles(changes: ChangedFile[]): string[] {
  const below = (path: string, depth: number): string[] =>
    statOf(path)?.isDirectory() && depth < MAX_RULE_DEPTH
      ? namesIn(path).flatMap((name) => below(join(path, name), depth + 1))
      : [path];
  return unique(
    changes.filter(({ path, isNew }) => isNew && /CLAUDE|rules/.test(path)).flatMap(({ path }) => below(path, 0)),
  );
}

function newRow(invocation: Invocation, following: Following, path: string): TableInstruction[] {
  const { table, root, sources } = following;
  const isUsers = table.scope === 'user';
  const name = isUsers ? `.claude/${pathWithin(claudeHomeOf(invocation), path)}` : pathWithin(root, path);
  const [match, folder, rule] = INSTRUCTION_FILE.exec(name ?? '') ?? [];
  if (!match || /(^|\/)\.claude\//.test(`${folder}/`)) return [];
  const id =
    rule === undefined || folder ? `${rule ? 'rule' : 'instruction'}/${isUsers ? 'CLAUDE.md' : name}` : `rule/${rule}`;
  // Only `apply` can match those patterns.
  const mayBeExcluded = sources
    .flatMap(({ files }) => files)
    .some((file) => textAt(file)?.includes('claudeMdExcludes'));
  if (mayBeExcluded || idMatcher(sources[0]?.exclusions.exclude ?? [])(id)) return [];
  const file = shownSource(path, invocation.home, isUsers ? undefined : root);
  return [{ file, folder, live: 'new' }];
}
