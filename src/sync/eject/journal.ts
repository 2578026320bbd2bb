// `eject` first writes down all its steps, so that a second run can finish them without the output that they change.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesAt, realPathOf } from '../../base/disk.ts';
import { causeOf, UserError } from '../../base/errors.ts';
import type { Ejection, EjectStep } from '../../model/ejection.ts';
import type { Places } from '../../model/places.ts';
import { stagedName } from '../staging.ts';

export interface EjectPlan {
  steps: EjectStep[];
  ejection: Ejection;
}

/** In the home, since a journal that came with a clone could name any file. */
function journalOf({ codexHome }: Places): string {
  return join(codexHome, 'cc2codex-unfinished-eject.json');
}

/** It throws for one that was started in another project, since its paths are shown as seen from there. */
export function unfinishedEject(places: Places): EjectPlan | undefined {
  if (!existsSync(journalOf(places))) return undefined;
  const { root, ...plan } = JSON.parse(readFileSync(journalOf(places), 'utf8')) as EjectPlan & { root?: string };
  if (root === undefined || root === places.project?.root || !existsSync(root)) return plan;
  throw new UserError(`An eject was interrupted in ${root}.`, 'Run `cc2codex eject` there to finish it.');
}

export function carryOut(plan: EjectPlan, places: Places): void {
  const journal = journalOf(places);
  const steps: EjectStep[] = [
    { action: 'write', path: journal, text: JSON.stringify({ ...plan, root: places.project?.root }), mode: 0o600 },
    ...plan.steps,
  ];
  for (const step of steps) {
    try {
      take(step);
    } catch (error) {
      throw new UserError(
        `${step.path} cannot be written: ${causeOf(error)}.`,
        'Mend that, and run `cc2codex eject` again to finish.',
      );
    }
  }
  rmSync(journal);
}

function take(step: EjectStep): void {
  if (step.action === 'unlink') {
    if (lstatSync(step.path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(step.path);
    return;
  }
  if (step.action === 'remove') {
    rmSync(step.path, { force: true });
    const folder = dirname(step.path);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && entriesAt(folder).length === 0)
      rmdirSync(folder);
    return;
  }
  // A link in the home, as into a dotfiles repository, is kept.
  const path = realPathOf(step.path);
  const staged = stagedName(path);
  mkdirSync(dirname(path), { recursive: true });
  rmSync(staged, { force: true });
  if (step.action === 'copy') copyFileSync(step.from, staged);
  else {
    const mode = step.mode ?? statSync(path, { throwIfNoEntry: false })?.mode;
    writeFileSync(staged, step.text, { mode, flush: true });
    if (mode !== undefined) chmodSync(staged, mode);
  }
  renameSync(staged, path);
}
