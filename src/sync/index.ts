import { commit, type Transaction } from './write.ts';
import { UserError } from '../base/errors.ts';
import type { Existing } from '../model/existing.ts';
import type { Item } from '../model/item.ts';
import { CODEX_HOME } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Places } from '../model/places.ts';
import type { Change, Plan, Wanted } from '../model/plan.ts';
import type { Scope } from '../model/scope.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { ToolConfigs } from '../model/tool-configs.ts';
import { changedSinceLock, withItemsBehind } from './plan/changed-items.ts';
import { planChanges } from './plan/changes.ts';
import { keysOfOtherSide } from './merges.ts';
import { recover } from './recover.ts';
import { readOutputState, type OutputState } from './destination.ts';
import { scanScope } from './scan.ts';
import { readToolConfigs } from './tool-configs.ts';
import { transactionOf, withPackages, type PackageTransaction } from './transaction.ts';
import { withTrust } from './trust.ts';

export { withRunLock } from './run-lock.ts';

interface PlanOptions {
  force?: boolean;
  trust?: boolean;
  /** What this run generates for other projects of the repository, whose trust is one with this project's. */
  outputsBeside?: Output[];
}

/** The Codex side of one project's run. It reads the disk once, so open it inside `withRunLock`, and write through it once. */
export interface Destination {
  /** `outputsFor` converts the scope. It is called only to recognise output that the lock has lost track of. */
  existing(scope: Scope, setup: ScopeSetup, outputsFor?: (existing: Existing) => Output[]): Existing;
  /** What the scope's lock remembers. Undefined when it was never applied. */
  earlier(scope: Scope): Pick<Wanted, 'sources' | 'yielded'> | undefined;
  /** Compares what is wanted with the disk. `items` are those of the same scopes. */
  plan(wanted: Wanted[], items: Item[], options: PlanOptions): Pick<Plan, 'changes' | 'changedItems' | 'trust'>;
  /** What the project's formatters and linters are set to. */
  toolConfigs(): ToolConfigs;
  transaction(changes: Change[]): Transaction;
  /** Carries out every change but the conflicts, and with them the transactions of the packages. */
  write(changes: Change[], packages?: PackageTransaction[]): void;
}

/**
 * `projectAlias`: the project's folder as the user reached it through a link, which Codex trusts separately.
 * `pending`: the changes that this run has planned for other projects.
 */
export function openDestination(
  places: Places,
  version: string,
  projectAlias?: string,
  pending?: Change[],
): Destination {
  const state = readOutputState(places, pending);
  return {
    existing(scope, setup, outputsFor) {
      const existing = scanWithMergedKeys(state, scope, setup);
      const hasRecovered = outputsFor !== undefined && recover(state, { scope, existing, outputsFor, version });
      return hasRecovered ? scanScope(state, scope, setup) : existing;
    },
    earlier(scope) {
      const { lock } = state.recordOf(scope);
      return lock && { sources: lock.sources, yielded: lock.yielded };
    },
    plan(wanted, items, { force = false, trust: isTrusting = false, outputsBeside = [] }) {
      refuseOneFolderForBoth(state, wanted, isTrusting);
      const parts = wanted.map((one) => ({ wanted: one, record: state.recordOf(one.scope), isLockLost: false }));
      const outside = state.recordsBeside(wanted.map(({ scope }) => scope));
      const planned = planChanges({ parts, outside, disk: state.outputs, version, force });
      const { changes, trust } = withTrust(
        { ...state, wanted, changes: planned, outputsBeside, projectAlias },
        isTrusting,
      );
      const changedItems = parts.flatMap(({ record }) => {
        const own = items.filter(({ scope }) => scope === record.scope);
        return changedSinceLock(record, state.outputs, own, changes);
      });
      return { changes: withItemsBehind(changes, changedItems, items), changedItems, trust };
    },
    toolConfigs: () => readToolConfigs(places.project, state.outputs),
    transaction: (changes) => transactionOf(state, changes),
    write: (changes, packages = []) => commit(state.outputs, withPackages(transactionOf(state, changes), packages)),
  };
}

function scanWithMergedKeys(state: OutputState, scope: Scope, setup: ScopeSetup): Existing {
  const existing = scanScope(state, scope, setup);
  const record = state.recordOf(scope);
  const keys = state.places.project ? keysOfOtherSide(record, state.places.project, setup, existing) : [];
  if (keys.length === 0) return existing;
  record.claims = [...record.claims, ...keys];
  return scanScope(state, scope, setup);
}

function refuseOneFolderForBoth({ places, outputs }: OutputState, wanted: Wanted[], trust: boolean): void {
  const isPersonal = trust || wanted.some(({ scope }) => scope !== 'project');
  if (!isPersonal || !places.project || outputs.real(CODEX_HOME) !== outputs.real('.codex')) return;
  throw new UserError(
    "Your Codex folder is this project's .codex, so personal output would be committed with it.",
    'Use --scope project without --trust, or set CODEX_HOME to another folder.',
  );
}
