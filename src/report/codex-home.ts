import { CODEX_HOME, type OutputPath } from '../model/layout.ts';
import type { Plan } from '../model/plan.ts';

/** Output paths say `~/.codex` for `CODEX_HOME`; people must see where that really is. */
export function withRealCodexHome(plan: Plan, real: string): Plan {
  if (real === CODEX_HOME) return plan;
  const shown = (path: OutputPath): string =>
    path.startsWith(`${CODEX_HOME}/`) ? real + path.slice(CODEX_HOME.length) : path;
  return {
    ...plan,
    items: plan.items.map((item) => ({ ...item, targets: item.targets.map(shown) })),
    changes: plan.changes.map((change) => ({ ...change, path: shown(change.path) })),
    reports: plan.reports.map((report) => ({ ...report, path: shown(report.path) })),
  };
}
