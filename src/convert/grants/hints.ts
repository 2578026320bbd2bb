import type { ConvertedScope } from '../../model/converted.ts';
import type { Plan } from '../../model/plan.ts';
import type { Scope } from '../../model/scope.ts';
import type { TableGrant } from '../../model/table/guards.ts';
import { allowedToolsOf, allowRulesOf, GRANTS } from './snapshot.ts';

const TAKE_BACK = '`cc2codex apply --no-grant` takes this back.';

/** With `--grant`, all that it allows. On later runs, the rules that have come since. */
export function grantHints(
  scopes: Partial<Record<Scope, ConvertedScope>>,
  requested: Scope[],
  flag?: boolean,
): Plan['hints'] {
  const hints = requested.flatMap((scope): Plan['hints'] => {
    const granted = linesOf(scopes[scope]?.table.grants ?? []);
    if (granted.length === 0) return [];
    const { where } = GRANTS[scope];
    if (flag) {
      const message = `Granted in ${where}: what these rules cover runs without a question, outside Codex's sandbox too.`;
      return [{ message, fix: TAKE_BACK, snippet: granted.join('\n') }];
    }
    const current = GRANTS[scope].rulesOf.flatMap((one) => (scopes[one] ? grantable(scopes[one]) : []));
    const added = linesOf(current).filter((line) => !granted.includes(line));
    const message = `Your grant for ${where} is older than these rules, so Codex still asks about them.`;
    const fix = 'Read them, then run `cc2codex apply --grant` again.';
    return added.length > 0 ? [{ message, fix, snippet: added.join('\n') }] : [];
  });
  const nothing = 'Nothing was granted: no allow rule or `allowed-tools` covers a command, an edit or an MCP tool.';
  return flag && hints.length === 0 ? [{ message: nothing }] : hints;
}

type Listed = Pick<TableGrant, 'rules'> & { skill?: { name: string; codexName?: string } };

function grantable({ setup, skills }: ConvertedScope): Listed[] {
  return [
    { rules: allowRulesOf(setup) },
    ...skills.map(({ source, row }) => ({ rules: allowedToolsOf(source), skill: row })),
  ];
}

function linesOf(grants: Listed[]): string[] {
  return grants.flatMap(({ rules, skill }) =>
    rules.map((rule) => (skill ? `${rule}  while $${skill.codexName ?? skill.name} runs` : rule)),
  );
}
