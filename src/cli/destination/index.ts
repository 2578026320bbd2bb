import { commit } from '../../host/write.ts';
import { UserError } from '../../model/errors.ts';
import type { Existing } from '../../model/existing.ts';
import { CODEX_HOME } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import type { Places } from '../../model/places.ts';
import type { Change, Trust, Wanted } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { planChanges } from '../../plan/index.ts';
import { recover } from './recover.ts';
import { openSite, type Site } from './site.ts';
import { survey } from './survey.ts';
import { transactionOf } from './transaction.ts';
import { withTrust } from './trust.ts';

export { withRunLock } from '../../host/run-lock.ts';

/** The Codex side of one run. It reads the disk once, so open it inside `withRunLock`, and write through it once. */
export interface Destination {
  /** `outputsFor` converts the scope. It is called only to recognise output that the lock has lost track of. */
  existing(scope: Scope, setup: ScopeSetup, outputsFor?: (existing: Existing) => Output[]): Existing;
  /** What the scope's lock remembers. Undefined when it was never applied. */
  earlier(scope: Scope): Pick<Wanted, 'sources' | 'yielded'> | undefined;
  plan(wanted: Wanted[], options: { force: boolean; trust: boolean }): { changes: Change[]; trust: Trust };
  /** Carries out every change but the conflicts. */
  write(changes: Change[]): Promise<void>;
}

/** `projectAlias`: the project's folder as the user reached it through a link, which Codex trusts separately. */
export function openDestination(places: Places, version: string, projectAlias?: string): Destination {
  const site = openSite(places);
  return {
    existing(scope, setup, outputsFor) {
      const existing = survey(site, scope, setup);
      const hasRecovered = outputsFor !== undefined && recover(site, { scope, existing, outputsFor, version });
      return hasRecovered ? survey(site, scope, setup) : existing;
    },
    earlier(scope) {
      const { lock } = site.recordOf(scope);
      return lock && { sources: lock.sources, yielded: lock.yielded };
    },
    plan(wanted, { force, trust }) {
      refuseOneFolderForBoth(site, wanted, trust);
      const parts = wanted.map((one) => ({ wanted: one, record: site.recordOf(one.scope), isLockLost: false }));
      const outside = site.recordsBeside(wanted.map(({ scope }) => scope));
      const changes = planChanges({ parts, outside, disk: site.outputs, version, force });
      return withTrust({ ...site, wanted, changes, projectAlias }, trust);
    },
    write: (changes) => commit(site.outputs, transactionOf(site, changes)),
  };
}

function refuseOneFolderForBoth({ places, outputs }: Site, wanted: Wanted[], trust: boolean): void {
  const isPersonal = trust || wanted.some(({ scope }) => scope !== 'project');
  if (!isPersonal || !places.project || outputs.real(CODEX_HOME) !== outputs.real('.codex')) return;
  throw new UserError(
    "Your Codex folder is this project's .codex, so personal output would be committed with it.",
    'Use --scope project without --trust, or set CODEX_HOME to another folder.',
  );
}
