import { unique } from '../../base/collections.ts';
import { verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { listed } from './news.ts';
import { changedSources } from './changed.ts';
import type { FollowedInvocation } from './index.ts';
import { hasSetup } from './setups.ts';
import { displayPath } from './versions.ts';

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
