// The `--diff` of a plan.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { isCommittable, type Change } from '../model/plan.ts';
import { opaqueWordsIn, urlsIn } from '../model/tokens.ts';
import { masker, maskValues } from './mask.ts';
import { visible } from './text.ts';

/** Past this many changed lines the search for a smallest diff would take seconds. */
const MAX_EDITS = 3000;

/** In any other personal JSON or TOML file, values are hidden. */
const OPEN_ROLES: Change['role'][] = ['hookEntry', 'agent', 'skillFile', 'pluginFile'];

/** A unified diff of the changes, with secrets masked. Personal values are not looked for in the project's own output. */
export function unifiedDiff(changes: Change[], secrets: string[]): string[] {
  const masks = { project: masker([]), personal: masker(secrets) };
  return changes.flatMap((change) => {
    const isCommitted = isCommittable(change);
    // These files hold other people's settings, tokens among them. Trust is recorded in one, by a change with no role.
    const isShared = change.role === 'key' || change.role === 'hookEntry' || (!isCommitted && !change.role);
    const holdsValues = !isCommitted && !OPEN_ROLES.includes(change.role) && /\.(?:json|toml)$/.test(change.path);
    const mask = isCommitted && !isShared ? masks.project : masks.personal;
    const lines = diffOf(change, isShared && !isCommitted ? 0 : 3);
    const holdsServers = change.role === 'key' || change.role === 'table';
    return lines
      .map((line) => (holdsServers ? maskAddresses(line) : line))
      .map((line) => visible(mask(holdsValues ? maskValues(line) : line)));
  });
}

/** Also for an address that the setup no longer has. */
function maskAddresses(line: string): string {
  return masker(urlsIn(line).flatMap(opaqueWordsIn))(line);
}

function decoded(content: string | Uint8Array | undefined): string {
  return content instanceof Uint8Array ? new TextDecoder().decode(content) : (content ?? '');
}

function diffOf({ path, role, before, after, mode }: Change, context: number): string[] {
  const from = before === undefined ? '/dev/null' : `a/${path}`;
  const to = after === undefined ? '/dev/null' : `b/${path}`;
  const unshown = (reason: string): string[] => [`--- ${from}`, `+++ ${to}`, `(${reason})`];
  if (role === 'runtime' || role === 'mcpProgram') return unshown('a program of cc2codex, not shown');
  // A plugin's copy may hold a key or an `.env`: a personal copy by right, and any copy until it is taken out.
  const isOwnersOnly = mode !== undefined && (mode & 0o077) === 0;
  if (path.includes('/cc2codex/') && path.includes('/plugins/') && (after === undefined || isOwnersOnly)) {
    return unshown("a plugin's file that may be personal, not shown");
  }
  const [old, wanted] = [decoded(before), decoded(after)];
  if (old.includes('\0') || wanted.includes('\0')) return unshown('binary');
  if (old === wanted) return unshown(mode === undefined ? 'no text' : `mode ${mode.toString(8)}`);
  const options = { context, headerOptions: FILE_HEADERS_ONLY, maxEditLength: old && wanted ? MAX_EDITS : Infinity };
  const patch = createTwoFilesPatch(from, to, old, wanted, undefined, undefined, options);
  return patch === undefined ? unshown('too many changed lines to show') : patch.replace(/\n$/, '').split(/\r?\n/);
}
