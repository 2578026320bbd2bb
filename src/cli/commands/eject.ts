import { UserError } from '../../base/errors.ts';
import { rememberingDisk } from '../../base/source-disk.ts';
import type { Scope } from '../../model/layout.ts';
import type { Places } from '../../model/places.ts';
import { hasConflicts } from '../../model/plan.ts';
import { masker } from '../../report/mask.ts';
import { ejectView } from '../../report/terminal/eject.ts';
import { whyHooksAreOff } from '../../report/terminal/plan.ts';
import { setupVerdict } from '../../report/verdict.ts';
import { isLeaving, isUnderWay, planHandOver, removeLeftovers, ejectionOf } from '../../sync/eject/hand-over.ts';
import { rootInForce } from '../../sync/ejected.ts';
import { withRunLock } from '../../sync/run-lock.ts';
import { withTrust } from '../../sync/trust/records.ts';
import { EXIT } from '../console.ts';
import type { Flags } from '../flags.ts';
import { VERSION } from '../installed.ts';
import { progress } from '../progress.ts';
import { requestOf, type Request } from '../request.ts';
import { planRun, writeRun, type RunPlan } from '../run.ts';
import { unlessEjected, withoutEjected, answerWith, stalledIn } from '../show.ts';

export function eject(flags: Flags): Promise<number> {
  const asked = requestOf(flags, ['project', 'local']);
  const request = { ...asked, skipsTeamOutput: true, homeDisk: rememberingDisk(asked.places.claudeHome) };
  const writes = !flags.dryRun;
  return withRunLock(request.places, () => {
    const { ejected, rest } = withoutEjected(request);
    const scopes = rest.scopes.filter((scope) => !isBorrowed(scope, request.places));
    const run = scopes.length > 0 ? planRun({ ...request, scopes, isEjecting: true }) : undefined;
    if (run?.units.some(isLeaving)) handOver({ ...request, scopes }, run, writes);
    else if (ejected.length > 0) unlessEjected({ ...request, scopes: ejected }, () => EXIT.done);
    else throw nothingToEject(request.places);
    if (writes) removeLeftovers(request.places);
    return EXIT.done;
  });
}

/** A worktree that runs the main checkout's personal output leaves that to an `eject` there. */
function isBorrowed(scope: Scope, places: Places): boolean {
  return rootInForce(scope, places) !== places.project?.root && !places.project?.isAllLocal;
}

function handOver(request: Request, run: RunPlan, writes: boolean): void {
  const { places, flags, coveredBy } = request;
  if (coveredBy)
    throw new UserError('This is a package, and eject is for the whole repository.', `Run it in ${coveredBy.root}.`);
  const isResumed = isUnderWay(run.units, places);
  if (!isResumed) refuseUnlessCurrent(request);
  const { units, ...planned } = planHandOver(run.destination, run.units, VERSION, isResumed);
  // Entries that only stood by are not handed over, and their trust goes with them.
  const { changes } = withTrust({ ...run.destination, ...planned, places, units, unasked: [] }, false);
  progress('Looking for what still needs the Claude files');
  const ejection = ejectionOf(units, run.units, run.destination, places);
  const verdict = setupVerdict(run.plan.items, { hooksOff: whyHooksAreOff(run.plan, true), stalled: stalledIn(run) });
  if (writes) writeRun({ ...run, units, plan: { ...run.plan, changes } });
  const mask = masker(run.plan.secrets);
  const shown = { ...ejection, mentions: ejection.mentions.map((one) => ({ ...one, text: mask(one.text) })) };
  answerWith(flags, { ...shown, written: writes }, (screen) => ejectView(screen, shown, verdict, writes));
}

/** What is handed over should be what the person has seen and trusted. */
function refuseUnlessCurrent(request: Request): void {
  const { plan } = planRun(request);
  if (plan.changes.length === 0) return;
  const scope = request.flags.scope ? ` --scope ${request.flags.scope}` : '';
  throw new UserError(
    `The output is ${hasConflicts(plan) ? 'in conflict' : 'stale'} (${plan.changes[0]?.path}), so it cannot be handed over.`,
    `Run \`cc2codex apply${scope}\` first.`,
  );
}

function nothingToEject(places: Places): UserError {
  return places.project?.hasTeamOutput
    ? new UserError(
        'You have no output of your own here, and --private leaves alone what the repository commits.',
        'To eject that for the whole team, run `cc2codex apply --no-private` first.',
      )
    : new UserError('There is no converted setup here.', 'For your home setup, add --scope user.');
}
