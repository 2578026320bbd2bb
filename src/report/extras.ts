import { factsOf, needsProjectTrust, roleOf, type Output } from '../model/output.ts';

/** What the report says of the output as a whole, as Markdown. */
export interface ReportExtras {
  /** What a person must do before Codex uses it. */
  steps: string[];
  remarks: string[];
  /** For a report that is not one of `apply`. */
  wording?: { title: string; command: string; stepsTitle: string };
}

export function reportExtras(outputs: Output[]): ReportExtras {
  const programs = outputs.filter((output) => ['runtime', 'mcpProgram'].includes(roleOf(output)));
  const remarks = [
    outputs.some((output) => ['skill', 'link'].includes(roleOf(output))) &&
      'In Codex, type `$name` where you typed `/name`.',
    programs.length > 0 &&
      'The runtime (`runtime.mjs` and the programs beside it) needs no review: `cc2codex check` proves it to be the released one, and fails on any other.',
    outputs.some((output) => roleOf(output) === 'pluginFile') &&
      "The copies in `cc2codex/plugins/` are other people's code, and their hooks run outside the sandbox. Read those that you do not know.",
  ].filter((remark) => remark !== false);
  return { steps: setUpSteps(outputs), remarks };
}

function setUpSteps(outputs: Output[]): string[] {
  const hasHooks = outputs.some(({ type }) => type === 'hookEntry');
  const needsNode = outputs.some((output) => factsOf(output).needsNode);
  return [
    needsNode && 'Have Node.js 20 or later on `PATH`. The output runs without cc2codex or Claude Code.',
    outputs.some(needsProjectTrust) &&
      'Trust the project when Codex asks. Until then it ignores the hooks, rules, agents and config in `.codex/`.',
    hasHooks &&
      'Trust the cc2codex hook entries when Codex shows "Hooks need review", or in `/hooks`. That trusts the Claude hooks listed here, now and after later edits.',
    hasHooks &&
      '**`codex exec` skips untrusted hooks without a word**, guards included. Where nobody can answer a prompt, as in CI, install cc2codex and run `cc2codex apply --trust` first.',
  ].filter((step) => step !== false);
}
