import { unique } from '../../model/collections.ts';
import type { Scope } from '../../model/scope.ts';
import {
  commandMatcher,
  matchesCall,
  matchesSkill,
  parameterOf,
  parseRule,
  type Rule,
} from '../../semantics/permissions/index.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { realPathOf } from '../tools/disk.ts';
import type { Action } from './action.ts';
import { fileMatcher } from './files.ts';
import { onlyViewsFiles } from './looking.ts';

/** A deny or ask rule that covers an action. */
export interface Hit {
  rule: Rule;
  /** What it covers, in words. */
  subject: string;
  list: 'ask' | 'deny';
  scope: Scope;
}

/** One list of one scope. */
interface RuleList extends Pick<Hit, 'list' | 'scope'> {
  rules: Rule[];
}

type Found = Pick<Hit, 'rule' | 'subject'>[];

export function hitsOf(invocation: Invocation, list: Hit['list'], action: Action): Hit[] {
  return invocation.all.flatMap(({ scope, permissions = [] }) => {
    const rules = permissions.flatMap((each) => (each.list === list ? (parseRule(each.rule) ?? []) : []));
    if (rules.length === 0) return [];
    return [
      ...callHits(rules, action),
      ...commandHits(rules, action),
      ...fileHits({ rules, list, scope }, action, invocation),
      ...skillHits(rules, action, invocation),
    ].map((found) => ({ ...found, list, scope }));
  });
}

export function describeHit({ rule, subject, list, scope }: Hit): string {
  return `The ${list} rule ${rule.text} in the ${scope} Claude settings covers ${subject}.`;
}

function callHits(rules: Rule[], { calls, shell }: Action): Found {
  // Without Bash, Claude still has its tools for reading. Codex has only the shell.
  const standsForRead = ({ name }: ToolCall, { tool, specifier }: Rule): boolean =>
    name === 'Bash' && tool === 'Bash' && !specifier && shell !== undefined && onlyViewsFiles(shell.script);
  return calls.flatMap((call) =>
    rules
      .filter((rule) => matchesCall(rule, call.name, call.input) && !standsForRead(call, rule))
      .map((rule) => ({ rule, subject: `this ${call.name} call` })),
  );
}

function withSpecifier(rules: Rule[], tool: string): Rule[] {
  return rules.filter((rule) => rule.tool === tool && rule.specifier !== undefined && !parameterOf(rule));
}

function commandHits(rules: Rule[], { shell }: Action): Found {
  const covers = shell && commandMatcher(shell.source, shell.script);
  const rule = covers && withSpecifier(rules, 'Bash').find(({ specifier = '' }) => covers(specifier));
  return rule ? [{ rule, subject: 'this command' }] : [];
}

function fileHits({ rules, list, scope }: RuleList, { files }: Action, invocation: Invocation): Found {
  const firstHit = (tool: string, verb: string, touched: Action['files']): Found => {
    const own = withSpecifier(rules, tool);
    if (own.length === 0 || touched.length === 0) return [];
    const ruleFor = fileMatcher(own, invocation, scope);
    for (const path of unique(touched.map((file) => file.path))) {
      const rule = ruleFor(path);
      if (rule) return [{ rule, subject: `${verb} ${path}` }];
    }
    return [];
  };
  const changed = files.filter(({ access }) => access === 'write' || access === 'remove');
  const shown = files.filter(({ access }) => access === 'show');
  if (list === 'ask') return [...firstHit('Edit', 'changing', changed), ...firstHit('Read', 'reading', shown)];

  // What may not be read may not be edited either, though Claude lets the shell write to it.
  const patched = changed.filter(({ isPatched }) => isPatched);
  const noReading = rules.find(({ tool, specifier }) => tool === 'Read' && specifier === undefined);
  const looked = files.filter(({ access }) => access !== 'write' && access !== 'remove');
  return [
    ...firstHit('Edit', 'changing', changed),
    ...firstHit('Read', 'reading', looked),
    ...firstHit('Read', 'changing', patched),
    ...(noReading && patched.length > 0 ? [{ rule: noReading, subject: 'changing any file' }] : []),
  ];
}

/** Codex has no Skill tool: the model takes up a skill by reading its file. */
function skillHits(rules: Rule[], { files }: Action, invocation: Invocation): Found {
  const read = files.filter(
    ({ path, access }) => path.endsWith('SKILL.md') && (access === 'show' || access === 'read'),
  );
  if (read.length === 0) return [];
  const realPaths = read.map(({ path }) => realPathOf(path));
  const skills = invocation.all.flatMap((table) => table.skills ?? []);
  return skills.flatMap(({ name, file }) => {
    const rule = rules.find((each) => matchesSkill(each, name));
    const isRead = rule && realPaths.includes(realPathOf(invocation.resolve(file)));
    return isRead ? [{ rule, subject: `the skill ${name}` }] : [];
  });
}
