// `--grant` remembers the rules themselves. One that is added later, by a teammate or by the model, is not granted.
import { posix } from 'node:path';
import { unique } from '../base/collections.ts';
import { idMatcher } from '../claude/rules/item-ids.ts';
import { answersQuestion } from '../claude/rules/permissions/allow.ts';
import { parseRule } from '../claude/rules/permissions/rule.ts';
import type { CodexSkill, ConvertedScope } from '../model/converted.ts';
import type { GrantedRule } from '../model/options.ts';
import type { Plan } from '../model/plan.ts';
import type { Scope } from '../model/layout.ts';
import type { ScopeSetup, Setup, Skill } from '../model/setup.ts';
import type { TableGrant } from '../model/table/guards.ts';
import { maskTokens } from '../model/tokens.ts';
import { type Context, type Converted, alongside } from './converter.ts';
import { listField } from './frontmatter.ts';

/** A project's output is committed, so its rules are granted in the local scope. */
const GRANTS: Record<Scope, { rulesOf: Scope[]; where?: string }> = {
  project: { rulesOf: [] },
  user: { rulesOf: ['user'], where: 'every project' },
  local: { rulesOf: ['project', 'local'], where: 'this project' },
};

const TAKE_BACK = '`cc2codex apply --no-grant` takes this back.';

type ListedGrant = Pick<TableGrant, 'rules'> & { skill?: { name: string; codexName?: string } };

/** The rules that were granted and that the setup still has. `skills` are this scope's. */
export function convertGrants(context: Context, skills: CodexSkill[]): Converted {
  const { setup, options, target } = context;
  if (target.isShared || !options.granted) return {};
  const { project } = alongside(context);
  const granted = (rules: string[], skill?: string): string[] =>
    unique(rules).filter((rule) => isGranted(options.granted, rule, skill));

  const ofSkills = [...(project?.skills ?? []), ...skills].map(({ source, row, description }): TableGrant => {
    const { name, codexName, plugin, file, folder = posix.dirname(file) } = row;
    const isOffered = description !== undefined;
    return { rules: granted(allowedToolsOf(source), name), skill: { name, codexName, isOffered, folder, plugin } };
  });
  const always = { rules: granted([...(project ? allowRulesOf(project.setup) : []), ...allowRulesOf(setup)]) };
  const grants = [always, ...ofSkills].filter(({ rules }) => rules.length > 0);
  if (grants.length === 0) return {};
  return { table: { grants }, events: ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest'] };
}

/** A rule with a token in it is left out, since a grant is printed, and its file may be among a person's dotfiles. */
function isGrantable(text: string): boolean {
  const rule = parseRule(text);
  return rule !== undefined && answersQuestion(rule) && maskTokens(text) === text;
}

function allowRulesOf({ permissions }: Pick<ScopeSetup, 'permissions'>): string[] {
  return permissions.filter(({ list, rule }) => list === 'allow' && isGrantable(rule)).map(({ rule }) => rule);
}

function allowedToolsOf({ frontmatter }: Skill): string[] {
  return listField(frontmatter['allowed-tools']).filter(isGrantable);
}

/** What `--grant` records for one scope. `excluded` gives each scope's patterns. */
export function grantNow(scope: Scope, setup: Setup, excluded: (scope: Scope) => string[]): GrantedRule[] {
  return GRANTS[scope].rulesOf.flatMap((one) => {
    const isExcluded = idMatcher(excluded(one));
    const permissions = setup[one].permissions.filter(({ id }) => !isExcluded(id));
    const skills = setup[one].skills.filter(({ id }) => !isExcluded(id));
    return [
      ...allowRulesOf({ permissions }).map((rule) => ({ rule })),
      ...skills.flatMap((skill) => allowedToolsOf(skill).map((rule) => ({ rule, skill: skill.name }))),
    ];
  });
}

export function isGranted(granted: GrantedRule[] | undefined, rule: string, skill?: string): boolean {
  return granted?.some((one) => one.rule === rule && one.skill === skill) ?? false;
}

/** With `--grant`, all that it allows. On later runs, the rules that have come since. */
export function grantHints(
  scopes: Partial<Record<Scope, ConvertedScope>>,
  requested: Scope[],
  flag?: boolean,
): Plan['hints'] {
  const hints = requested.flatMap((scope): Plan['hints'] => {
    const granted = grantLines(scopes[scope]?.table.grants ?? []);
    if (granted.length === 0) return [];
    const { where } = GRANTS[scope];
    if (flag) {
      const message = `Granted in ${where}: what these rules cover runs without a question, outside Codex's sandbox too.`;
      return [{ message, fix: TAKE_BACK, snippet: granted.join('\n') }];
    }
    const current = GRANTS[scope].rulesOf.flatMap((one) => (scopes[one] ? grantable(scopes[one]) : []));
    const added = grantLines(current).filter((line) => !granted.includes(line));
    const message = `Your grant for ${where} is older than these rules, so Codex still asks about them.`;
    const fix = 'Read them, then run `cc2codex apply --grant` again.';
    return added.length > 0 ? [{ message, fix, snippet: added.join('\n') }] : [];
  });
  const nothing = 'Nothing was granted: no allow rule or `allowed-tools` covers a command, an edit or an MCP tool.';
  return flag && hints.length === 0 ? [{ message: nothing }] : hints;
}

function grantable({ setup, skills }: ConvertedScope): ListedGrant[] {
  return [
    { rules: allowRulesOf(setup) },
    ...skills.map(({ source, row }) => ({ rules: allowedToolsOf(source), skill: row })),
  ];
}

function grantLines(grants: ListedGrant[]): string[] {
  return grants.flatMap(({ rules, skill }) =>
    rules.map((rule) => (skill ? `${rule}  while $${skill.codexName ?? skill.name} runs` : rule)),
  );
}
