// Plans a whole file, and tells a blend that git made of our versions from an edit.
import { unique } from '../../base/collections.ts';
import { type FileOnDisk, factsOf, type FileOutput, REPORT_MARK } from '../../model/output.ts';
import { asBuffer, asText, contentHash, fileHash, isHashOf, isSameContent } from './content.ts';
import { isChosenReport, isReserved } from './ledger.ts';
import type { Claim } from './lock.ts';
import { hunkCount, unmarkedLines, mergeSides, hasMergeMarkers } from './merge-markers.ts';
import { inConflict, firstBehind, type Decision, EDITED, type ScopedClaim, type Task, type Want } from './task.ts';

export function decideFile(task: Task<'file'>, file: FileOnDisk | undefined): Decision {
  const [want] = task.wants;
  if (!want) return decideUnwantedFile(task, file);
  const { output } = want;
  const rival = task.wants.find((other) => other !== want && !isSameContent(other.output.content, output.content));
  if (rival)
    return inConflict({ ...task, wants: [rival] }, 'Two items need this file, with different contents.', false);

  const write = { content: output.content, mode: modeFor(output, file) };
  const behind = task.wants.map((one) => ({ by: one.by, item: one.output.item }));
  if (!file) return { write, behind, claims: claimsFor(task, false) };

  const isSame = isSameContent(file.bytes, output.content);
  const isCurrent = isSame && !hasBrokenShebang(file, output);
  if (factsOf(output).isEditable && !isUnedited(task, file) && !isBlended(task, file)) {
    return { write: isCurrent ? undefined : write, behind, claims: task.claims };
  }
  const known = [...task.claims, ...task.others];
  if (!isSame && !mayReplace(task, want, file)) {
    if (factsOf(output).isAlwaysRegenerated) {
      const otherWay = want.by.scope === 'project' ? ', or name another file with --report' : '';
      return inConflict(task, `It is not a report of cc2codex. Move it${otherWay}.`, false);
    }
    const cause = known.length > 0 ? `It ${EDITED}.` : 'It exists, and cc2codex did not write it.';
    if (!task.force) return inConflict(task, cause, true);
  }
  const isOursByNature = factsOf(output).isAlwaysRegenerated || isReserved(want.by, task.path) || task.isLockLost;
  const isAdopted = known.length > 0 ? known.some(({ claim }) => claim.adopted) : isSame && !isOursByNature;
  const claims = claimsFor(task, isAdopted);
  return isCurrent && write.mode === file.mode ? { claims } : { write, behind, claims };
}

function decideUnwantedFile(task: Task<'file'>, file: FileOnDisk | undefined): Decision {
  const [held] = task.claims;
  if (!file || !held || task.others.length > 0 || task.claims.some(({ claim }) => claim.adopted)) return { claims: [] };
  const { by, claim } = held;
  const remove: Decision = { write: 'delete', behind: firstBehind(task), claims: [] };
  if (claim.hash === undefined) return isReserved(by, task.path) || isReport(file) ? remove : { claims: [] };
  if (isUnedited(task, file)) return remove;
  if (claim.editable) return { claims: [] };
  if (task.force || isBlended(task, file)) return remove;
  return inConflict(task, `It ${EDITED}, so it is not removed.`, true);
}

function mayReplace(task: Task<'file'>, { by, output }: Want<'file'>, file: FileOnDisk): boolean {
  if (!factsOf(output).isAlwaysRegenerated) return isUnedited(task, file) || isBlended(task, file);
  if (isReserved(by, task.path) || isReport(file)) return true;
  return task.claims.length > 0 && !isChosenReport(by, task.path);
}

function isUnedited({ claims, others }: Task<'file'>, file: FileOnDisk): boolean {
  return [...claims, ...others].some(({ claim }) => isHashOf(claim.hash, file.bytes));
}

function isBlended(task: Task<'file'>, file: FileOnDisk): boolean {
  return isUntouchedMerge(task, {
    text: asText(file.bytes),
    wanted: task.wants[0]?.output.content,
    isWritten: (text, { hash }) => isHashOf(hash, asBuffer(text)),
  });
}

export function isReport(file: FileOnDisk): boolean {
  return asText(file.bytes)
    .split('\n', 12)
    .some((line) => line.startsWith(REPORT_MARK));
}

/** The one case where line ends matter: a script whose first line ends in CRLF cannot start. */
function hasBrokenShebang(file: FileOnDisk, output: FileOutput): boolean {
  const isBroken = (content: string | Uint8Array): boolean =>
    /^#![^\n]*\r\n/.test(asBuffer(content).toString('latin1', 0, 256));
  return output.isExecutable === true && isBroken(file.bytes) && !isBroken(output.content);
}

/** Only the executable bits and privacy are ours to set; the rest follows the umask or the owner. */
function modeFor({ isExecutable = false, isPrivate }: FileOutput, file: FileOnDisk | undefined): number {
  if (file?.isModeFixed) return file.mode;
  const base = (file?.mode ?? 0o666) & (isPrivate ? 0o700 : 0o777);
  if (isExecutable === Boolean(base & 0o100)) return base;
  return isExecutable ? base | ((base & 0o444) >> 2) : base & 0o666;
}

function claimsFor({ wants }: Task<'file'>, isAdopted: boolean): ScopedClaim<'file'>[] {
  return wants.map(({ by, output }) => ({
    by,
    claim: {
      type: 'file',
      path: output.path,
      hash: factsOf(output).isAlwaysRegenerated ? undefined : fileHash(output.content),
      adopted: isAdopted || undefined,
      link: output.role === 'link' || undefined,
      editable: factsOf(output).isEditable || undefined,
      item: output.item,
    },
  }));
}

/** A file or a block that matches no hash of the lock. */
interface Changed {
  text: string;
  wanted?: string | Uint8Array;
  /** Finds it in another version of its file. */
  partOf?: (file: string) => string | undefined;
  isWritten: (text: string, claim: Claim) => boolean;
  /** It is one side of a conflict that reaches beyond it. */
  isInHunk?: boolean;
}

/** Whether git made the text out of versions that we wrote, and nobody has added, changed or dropped a line since. */
export function isUntouchedMerge(task: Task, changed: Changed): boolean {
  const { text, wanted, partOf = (file) => file, isWritten, isInHunk = false } = changed;
  const claims = task.claims.map(({ claim }) => claim);
  const hasTwoSides = isInHunk || (task.isMerged && new Set(claims.map(({ hash }) => hash)).size > 1);
  if (claims.length === 0 || !(hasTwoSides || hasMergeMarkers(text))) return false;
  const among = (known: Claim[]) => (version: string) => known.some((claim) => isWritten(version, claim));
  const sides = mergeSides(text);
  if (sides[0] !== sides[1] && sides.every(among(claims))) return true;

  const { texts = [], hadNoConflict = false } = task.history?.versionsOf(task.path) ?? {};
  const stored = texts.flatMap((file) => partOf(file) ?? []);
  const versions = unique([...sides, ...stored]).filter(
    among([...claims, ...(task.history?.claimsAt(task.path) ?? [])]),
  );
  const coming = wanted === undefined ? [] : [asText(wanted)];
  const all = [...versions, ...coming];
  if (versions.length === 0 || distinctTexts(all) < 2) return false;
  // With a lock that shows no merge, there must be more markers than we wrote, and git must have put them there.
  const isTyped = hadNoConflict && !stored.map(contentHash).includes(contentHash(text));
  if (!hasTwoSides && (isTyped || all.some((version) => hunkCount(version) >= hunkCount(text)))) return false;

  const lines = new Set(unmarkedLines(text));
  const written = new Set(all.flatMap(unmarkedLines));
  // Git keeps a line that both sides have. Where the lock does not say which those are, it may be any two.
  const joined = versions.filter(among(claims));
  const [first = [], ...others] = (distinctTexts(joined) > 1 ? [...joined, ...coming] : all).map(
    (one) => new Set(unmarkedLines(one)),
  );
  const isDropped = (line: string): boolean => !lines.has(line) && others.every((other) => other.has(line));
  return [...lines].every((line) => written.has(line)) && ![...first].some(isDropped);
}

function distinctTexts(texts: string[]): number {
  return new Set(texts.map((text) => unmarkedLines(text).join('\n'))).size;
}
