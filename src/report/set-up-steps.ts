import { layoutOf } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Scope } from '../model/scope.ts';

/** What a person must do before Codex uses these outputs, as a Markdown list. */
export function setUpSteps(scope: Scope, outputs: Output[]): string[] {
  const layout = layoutOf(scope);
  const hasHooks = outputs.some(({ type }) => type === 'hookEntry');
  const needsNode = hasHooks || outputs.some(({ path }) => path === layout.mcpLauncher);
  const needsProjectTrust = outputs.some(({ path }) =>
    /^\.codex\/(?:config\.toml|hooks\.json|rules\/|agents\/)/.test(path),
  );
  const steps = [
    needsNode && 'Have Node.js 20 or later on `PATH`. The output runs without cc2codex or Claude Code.',
    needsProjectTrust &&
      'Trust the project when Codex asks. Until then it ignores the hooks, rules, agents and config in `.codex/`.',
    hasHooks &&
      'Trust the cc2codex hook entries when Codex shows "Hooks need review", or in `/hooks`. That trusts the Claude hooks listed here, now and after later edits.',
    hasHooks &&
      '**`codex exec` skips untrusted hooks without a word**, guards included. Where nobody can answer a prompt, as in CI, install cc2codex and run `cc2codex apply --trust` first.',
  ].filter((step) => step !== false);
  return steps.length > 0 ? steps.map((step, index) => `${index + 1}. ${step}`) : ['Nothing.'];
}
