// `--grant` remembers the rules themselves. One that is added later, by a teammate or by the model, is not granted.
import { idMatcher } from '../../claude/rules/item-ids.ts';
import { answersQuestion } from '../../claude/rules/permissions/allow.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import type { GrantedRule } from '../../model/options.ts';
import type { Scope } from '../../model/scope.ts';
import type { ScopeSetup, Setup, Skill } from '../../model/setup.ts';
import { maskTokens } from '../../model/tokens.ts';
import { listField } from '../skills/fields.ts';

/** A project's output is committed, so its rules are granted in the local scope. */
export const GRANTS: Record<Scope, { rulesOf: Scope[]; where?: string }> = {
  project: { rulesOf: [] },
  user: { rulesOf: ['user'], where: 'every project' },
  local: { rulesOf: ['project', 'local'], where: 'this project' },
};

/** A rule with a token in it is left out, since a grant is printed, and its file may be among a person's dotfiles. */
function isGrantable(text: string): boolean {
  const rule = parseRule(text);
  return rule !== undefined && answersQuestion(rule) && maskTokens(text) === text;
}

export function allowRulesOf({ permissions }: Pick<ScopeSetup, 'permissions'>): string[] {
  return permissions.filter(({ list, rule }) => list === 'allow' && isGrantable(rule)).map(({ rule }) => rule);
}

export function allowedToolsOf({ frontmatter }: Skill): string[] {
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
