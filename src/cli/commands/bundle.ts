import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findGitRoot } from '../../base/checkout.ts';
import { statOf, realPathOf } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import { foldersUp, relativePath } from '../../base/paths.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { MARKETPLACE_FILE } from '../../model/bundle.ts';
import type { Places } from '../../model/places.ts';
import { hasConflicts } from '../../model/plan.ts';
import { bundleView, installCommands, type BundleRun } from '../../report/bundle.ts';
import { planFields } from '../../report/json.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { ignoredOutput } from '../../verify/ignored.ts';
import { planBundle } from '../bundle-plan.ts';
import { EXIT, warn } from '../console.ts';
import { progress } from '../progress.ts';
import type { Flags, BundleFlags } from '../flags.ts';
import { findPlaces } from '../request.ts';
import { answerWith } from '../show.ts';
import { warnOfIgnoredCopies } from '../warnings.ts';

export function bundle(flags: Flags & BundleFlags): number | Promise<number> {
  const start = resolve(flags.directory ?? '.');
  const folder = resolve(start, flags.dir ?? '.');
  if (!statOf(folder)?.isDirectory()) {
    throw new UserError(`${folder} is not a folder.`, 'Give the folder of a Claude Code plugin or marketplace.');
  }
  const source = placesAt(folder);
  const target = flags.out === undefined ? source : placesAt(resolve(start, flags.out));
  return flags.check || flags.dryRun
    ? bundleAndShow(flags, source, target)
    : withRunLock(target, () => bundleAndShow(flags, source, target));
}

/** That very folder is the project, whatever lies above it. */
function placesAt(folder: string): Required<Places> {
  const root = realPathOf(folder);
  const gitRoot = findGitRoot(foldersUp(root).find(existsSync) ?? root);
  const fromGitRoot = relativePath(gitRoot ?? root, root);
  return { ...findPlaces('.', process.env), project: { root, gitRoot, fromGitRoot } };
}

function bundleAndShow(flags: Flags & BundleFlags, source: Required<Places>, target: Required<Places>): number {
  progress('Converting the plugins');
  const isInPlace = source.project.root === target.project.root;
  const { plan, bundled, write } = planBundle({ ...flags, source, target, isInPlace });
  const mode = flags.check ? 'check' : flags.dryRun ? 'dry-run' : 'write';
  const isWritten = mode === 'write' && !hasConflicts(plan);
  if (isWritten) {
    progress('Writing');
    write();
  }

  const named = Object.entries({ '-C ': flags.directory, '': flags.dir, '--out ': flags.out });
  const run: BundleRun = {
    mode,
    isWritten,
    isInPlace,
    flags: named.map(([flag, value]) => (value === undefined ? '' : ` ${flag}${quoteForShell(value)}`)).join(''),
    folder: quoteForShell(target.project.root),
  };
  const { items, changes, changedItems, hints } = planFields(plan) as Record<string, unknown>;
  const fields = {
    marketplace: bundled.marketplace,
    plugins: bundled.bundles.map(({ name, hasHooks, hasGuard }) => ({ name, hasHooks, hasGuard })),
    install: installCommands(bundled, run.folder),
    written: isWritten,
    current: plan.changes.length === 0,
  };
  answerWith(flags, { items, changes, changedItems, hints, ...fields }, (screen) =>
    bundleView(screen, plan, bundled, run),
  );

  if (isWritten || (mode === 'check' && existsSync(target.project.root))) {
    const all = isInPlace ? ignoredOutput(target, [MARKETPLACE_FILE]) : undefined;
    if (all) warn(`${all.message} ${all.fix}`);
    warnOfIgnoredCopies(target, bundled.outputs);
  }
  if (mode === 'check') return plan.changes.length > 0 ? EXIT.needsAttention : EXIT.done;
  return hasConflicts(plan) ? EXIT.failed : EXIT.done;
}
