import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../base/errors.ts';
import { isInHome, type OnDisk, linkContent } from '../../model/disk.ts';
import { type Output, roleOf } from '../../model/output.ts';
import { decideBlock } from './block.ts';
import { asText, isHashOf } from './content.ts';
import { decideFile } from './files.ts';
import { decideHookEntries } from './hook-entries.ts';
import { decideKeys } from './keys.ts';
import type { Claim } from './lock.ts';
import type { Decision, Task } from './task.ts';

type File = Extract<OnDisk, { kind: 'file' }>;
type Type = Output['type'];
type TaskOf<T extends Type> = Task<Extract<Output, { type: T }>, Extract<Claim, { type: T }>>;

export const PRIVATE_MODE = 0o600;
export const NOT_TEXT = 'It is not UTF-8 text.';

/** What happens to one path, given what is wanted, what was last written and what is there. */
export function decide(task: Task, onDisk: OnDisk): Decision {
  if (onDisk.kind !== 'absent' && onDisk.kind !== 'file') {
    const isDisowned = task.wants.length === 0 && onDisk.kind !== 'unreadable';
    return isDisowned ? { claims: [] } : blocked(task, obstacleOf(onDisk));
  }
  const file = onDisk.kind === 'file' ? onDisk : undefined;
  if (isOf(task, 'file')) return decideFile(task, file);
  if (file && !isUtf8(file.bytes)) return blocked(task, NOT_TEXT);
  const text = file && asText(file.bytes);
  try {
    if (isOf(task, 'block')) return decideBlock(task, text);
    if (isOf(task, 'hookEntry')) return decideHookEntries(task, text);
    return withPrivacy(task, file, decideKeys(task as TaskOf<'key'>, text));
  } catch (error) {
    return blocked(task, `It cannot be edited: ${messageOf(error)}.`);
  }
}

/** The layout gives each shared file one type of output, and `mayClaim` holds outputs and locks to that. */
function isOf<T extends Type>(task: Task, type: T): task is TaskOf<T> {
  return (task.wants[0]?.output.type ?? task.claims[0]?.claim.type) === type;
}

export function obstacleOf(onDisk: Exclude<OnDisk, { kind: 'absent' | 'file' }>): string {
  if (onDisk.kind === 'folder') return 'It is a folder, where a file is needed.';
  return onDisk.kind === 'below-file' ? `${onDisk.file} is a file, where a folder is needed.` : onDisk.cause;
}

function blocked({ wants, claims }: Task, cause: string): Decision {
  const [first] = [
    ...wants.map(({ by, output }) => ({ by, item: output.item })),
    ...claims.map(({ by, claim }) => ({ by, item: claim.item })),
  ];
  return { claims, conflicts: first && [{ ...first, cause, canForce: false }] };
}

/** A config with a literal personal value is private for as long as it holds one. */
function withPrivacy(task: Task, file: File | undefined, decision: Decision<string>): Decision {
  const { path } = task;
  const { write } = decision;
  if (write === 'delete' || !isInHome(path) || file?.isModeFixed) return decision;
  if (!file) return write ? { ...decision, write: { ...write, mode: PRIVATE_MODE } } : decision;
  const isPrivate = ({ claim }: { claim: Claim }): boolean => claim.type === 'key' && claim.private === true;
  const content = write?.content ?? asText(file.bytes);
  if ([...decision.claims, ...task.others].some(isPrivate)) {
    if ((file.mode & 0o077) === 0) return decision;
    const found = [...(decision.found ?? []), { type: 'found' as const, path, mode: file.mode }];
    return { ...decision, write: { content, mode: file.mode & 0o700 }, found };
  }
  const mode = task.found.find((mark) => mark.mode !== undefined)?.mode;
  const isRestored = mode !== undefined && task.claims.some(isPrivate);
  return isRestored ? { ...decision, write: { content, mode } } : decision;
}

const LINK_MODE = 0o644;

/** A link that we wrote, or one where we want a link, is compared, replaced and removed like a file. Others stay foreign. */
export function withLinkAsFile({ place, wants, claims, others }: Task, onDisk: OnDisk): OnDisk {
  if (onDisk.kind !== 'foreign' || onDisk.link?.path !== place) return onDisk;
  const content = linkContent(onDisk.link.target);
  const bytes = Buffer.from(content);
  const wanted = wants[0]?.output;
  // Git would commit whatever replaces the text as the link's target.
  if (onDisk.link.isText && wanted && !(wanted.type === 'file' && wanted.content === content)) return onDisk;
  const isOurs = [...claims, ...others].some(
    ({ claim }) => claim.type === 'file' && claim.link && isHashOf(claim.hash, bytes),
  );
  return isOurs || (wanted && roleOf(wanted) === 'link') ? { kind: 'file', bytes, mode: LINK_MODE } : onDisk;
}
