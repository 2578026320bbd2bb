// What `check` tells the reviewer of any change, besides whether the output is current.
import { isNeededEntry } from '../model/output.ts';
import type { Places } from '../model/places.ts';
import type { Change, Hint } from '../model/plan.ts';
import { code } from '../report/text.ts';
import { asText } from '../sync/plan/content.ts';
import { committedHookSwitches } from '../sync/trust/switches.ts';
import type { RunPlan } from './run.ts';

/** `apply` cannot mend this, so the output counts as current. */
export function hooksOffHints({ project }: Places, { units }: RunPlan): Hint[] {
  const hasEntries = units.some(({ scope, outputs }) => scope === 'project' && outputs.some(isNeededEntry));
  return (project && hasEntries ? committedHookSwitches(project) : []).map(({ path, key }) => ({
    message: `${code(path)} sets \`${key} = false\`. Where that file applies, Codex runs no hook, and the guards that need one do not hold.`,
    fix: 'Remove that line, or set it to `true`.',
    limitsCheck: true,
  }));
}

/** Says why a `.gitattributes` is stale, where it hides somebody's text from the reviewer. */
export function unfoldingHints(changes: Change[]): Hint[] {
  return changes.flatMap(({ path, before = '', after = '' }) =>
    ['hooks.json', 'AGENTS.md'].flatMap((name): Hint[] => {
      const folds = (content: string | Uint8Array): boolean => asText(content).includes(`/${name} linguist-generated`);
      if (!path.endsWith('.gitattributes') || !folds(before) || folds(after)) return [];
      const file = path.replace(/\.gitattributes$/, name);
      if (changes.some((other) => other.path === file && other.action === 'delete')) return [];
      const message = `${code(file)} holds more than cc2codex wrote, and is still folded in a pull request.`;
      return [{ message, fix: 'Read it. `cc2codex apply` unfolds it.', limitsCheck: true }];
    }),
  );
}
