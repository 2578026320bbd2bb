// `--grant` remembers the rules themselves. One that is added later, by a teammate or by the model, is not granted.
import { posix } from 'node:path';
import { applying, unique } from '../base/collections.ts';
import { idMatcher } from '../claude/rules/item-ids.ts';
import { answersQuestion } from '../claude/rules/permissions/allow.ts';
import { parseRule } from '../claude/rules/permissions/rule.ts';
import type { CodexSkill, ConvertedScope } from '../model/converted.ts';
import { type Item, withNotes } from '../model/item.ts';
import type { Scope } from '../model/layout.ts';
import type { NoteCode } from '../model/notes/index.ts';
import type { GrantedRule } from '../model/options.ts';
import type { Hint } from '../model/plan.ts';
import { filterSourceItems, type ScopeSetup, type Setup, type Skill } from '../model/setup.ts';
import type { TableGrant } from '../model/table/guards.ts';
import { maskTokens } from '../model/tokens.ts';
import { type Context, type Converted, alongside, listField } from './converter.ts';
import { coversLeaving } from './leaving.ts';

/** A project's output is committed, so its rules are granted in the local scope. */
const GRANTS: Record<Scope, { rulesOf: Scope[]; where?: string }> = {
  project: { rulesOf: [] },
  user: { rulesOf: ['user'], where: 'every project' },
  local: { rulesOf: ['project', 'local'], where: 'this project' },
};

const UNTIL_GRANTED: NoteCode[] = [
  'skill-leaves-sandbox',
  'permission-allow-command',
  'permission-allow-in-sandbox',
  'permission-allow-mcp',
];

const TAKE_BACK = '`cc2codex apply --no-grant` takes this back.';

/** The rules that were granted and that the setup still has. `skills` are this scope's. */
export function convertGrants(context: Context, skills: CodexSkill[]): Converted {
  const { setup, options, target } = context;
  if (target.isShared || !options.granted) return {};
  const grants = grantable([...applying(alongside(context).project), { setup, skills }])
    .map(({ rules, skill }) => ({
      rules: rules.filter((rule) => isGranted(options.granted, rule, skill?.name)),
      skill,
    }))
    .filter(({ rules }) => rules.length > 0);
  if (grants.length === 0) return {};
  return { table: { grants }, events: ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest'] };
}

function grantable(scopes: Pick<ConvertedScope, 'setup' | 'skills'>[]): TableGrant[] {
  const skills = scopes.flatMap((scope) => scope.skills);
  const ofSkills = skills.map(({ source, row, description }): TableGrant => {
    const { name, codexName, plugin, file, folder = posix.dirname(file) } = row;
    const isOffered = description !== undefined;
    return { rules: unique(allowedToolsOf(source)), skill: { name, codexName, isOffered, folder, plugin } };
  });
  return [{ rules: unique(scopes.flatMap(({ setup }) => allowRulesOf(setup))) }, ...ofSkills];
}

/** A rule with a token in it is left out, since a grant is printed, and its file may be among a person's dotfiles. */
function isGrantable(text: string): boolean {
  const rule = parseRule(text);
  return rule !== undefined && answersQuestion(rule) && maskTokens(text) === text;
}

function allowRulesOf({ permissions }: ScopeSetup): string[] {
  return permissions.filter(({ list, rule }) => list === 'allow' && isGrantable(rule)).map(({ rule }) => rule);
}

function allowedToolsOf({ frontmatter }: Skill): string[] {
  return listField(frontmatter['allowed-tools']).filter(isGrantable);
}

/** The rules in a skill's `allowed-tools` that Codex would put to a person, unless they are granted. */
export function leavingRulesOf({ frontmatter, scope }: Skill): string[] {
  return unique(listField(frontmatter['allowed-tools'])).filter((rule) => coversLeaving(rule, scope));
}

/** The ids of the project's skills and rules that this person's grant answers for. The committed report cannot know. */
export function grantedItemIds({ project, local }: Partial<Record<Scope, ConvertedScope>>): string[] {
  const granted = local?.options.granted;
  if (!granted) return [];
  const skills = project?.skills.map(({ source }) => source) ?? [];
  return [
    ...skills.filter((skill) => leavingRulesOf(skill).every((rule) => isGranted(granted, rule, skill.name))),
    ...(project?.setup.permissions ?? []).filter(({ list, rule }) => list === 'allow' && isGranted(granted, rule)),
  ].map(({ id }) => id);
}

/** One of those items, as that person sees it. */
export function asGranted(item: Item): Item {
  const notes = item.notes.filter(({ code }) => !UNTIL_GRANTED.includes(code));
  return notes.length < item.notes.length ? withNotes({ ...item, outcome: 'wrapped', notes }, []) : item;
}

/** What `--grant` records for one scope. `excluded` gives each scope's patterns. */
export function grantNow(scope: Scope, setup: Setup, excluded: (scope: Scope) => string[]): GrantedRule[] {
  return GRANTS[scope].rulesOf.flatMap((one) => {
    const isExcluded = idMatcher(excluded(one));
    return grantableRules(filterSourceItems(setup[one], ({ id }) => !isExcluded(id)));
  });
}

export function grantableRules(setup: ScopeSetup): GrantedRule[] {
  return [
    ...allowRulesOf(setup).map((rule) => ({ rule })),
    ...setup.skills.flatMap((skill) => allowedToolsOf(skill).map((rule) => ({ rule, skill: skill.name }))),
  ];
}

export function isGranted(granted: GrantedRule[] | undefined, rule: string, skill?: string): boolean {
  return granted?.some((one) => one.rule === rule && one.skill === skill) ?? false;
}

/** With `--grant`, all that it allows. On later runs, the rules that have come since. */
export function grantHints(scopes: Partial<Record<Scope, ConvertedScope>>, requested: Scope[], flag?: boolean): Hint[] {
  const hints = requested.flatMap((scope): Hint[] => {
    const granted = grantLines(scopes[scope]?.table.grants ?? []);
    if (granted.length === 0) return [];
    const { where } = GRANTS[scope];
    if (flag) {
      const message = `Granted in ${where}: what these rules cover runs without a question, outside Codex's sandbox too.`;
      return [{ message, fix: TAKE_BACK, snippet: granted.join('\n') }];
    }
    const current = grantable(GRANTS[scope].rulesOf.flatMap((one) => scopes[one] ?? []));
    const known = new Set(granted);
    const added = grantLines(current).filter((line) => !known.has(line));
    const message = `Your grant for ${where} is older than these rules, so Codex still asks about them.`;
    const fix = 'Read them, then run `cc2codex apply --grant` again.';
    return added.length > 0 ? [{ message, fix, snippet: added.join('\n') }] : [];
  });
  const nothing = 'Nothing was granted: no allow rule or `allowed-tools` covers a command, an edit or an MCP tool.';
  return flag && hints.length === 0 ? [{ message: nothing }] : hints;
}

function grantLines(grants: TableGrant[]): string[] {
  return grants.flatMap(({ rules, skill }) =>
    rules.map((rule) => (skill ? `${rule}  while $${skill.codexName ?? skill.name} runs` : rule)),
  );
}
