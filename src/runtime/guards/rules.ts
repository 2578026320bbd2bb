// Which deny and ask rules cover an action, also through links on the disk, and whether a hook's `if` covers a call.
import { join, relative } from 'node:path';
import { unique, uniqueBy } from '../../base/collections.ts';
import { realPathOf, statOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import {
  commandMatcher,
  isSteering,
  matchesPowerShell,
  meetsCommandCondition,
} from '../../claude/rules/permissions/commands.ts';
import { meetsPathCondition, type Anchors, namedPath, pathMatcher } from '../../claude/rules/permissions/paths.ts';
import {
  matchesCall,
  matchesSkill,
  parameterOf,
  parseRule,
  parseRules,
  type Rule,
  scopedRules,
  type ScopedRule,
} from '../../claude/rules/permissions/rule.ts';
import { isChanged } from '../../claude/rules/shell/files.ts';
import { plainLooks, READING_PROGRAMS } from '../../claude/rules/shell/looking.ts';
import { readingsOf, withoutData, type ShellCommand } from '../../claude/rules/shell/script.ts';
import { searchOf } from '../../claude/rules/shell/searches.ts';
import type { Scope } from '../../model/layout.ts';
import { isGuardRule, type TablePermission } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import type { ShellRun } from '../tools/shell.ts';
import { onlyViewsFiles } from './steering.ts';

/** A rule that covers an action, and what it covers, in words. */
type Match = { rule: Rule; subject: string };
type HitSource = { list: 'ask' | 'deny'; scope: Scope };
type Hit = Match & HitSource;

const AGENT_WORKTREE = /^(.*)[\\/]\.claude[\\/]worktrees[\\/][^\\/]+/;

function listedIn({ permissions = [] }: Table, list: TablePermission['list']): string[] {
  return permissions.flatMap((each) => (each.list === list ? each.rule : []));
}

/** The tables whose settings may allow something. */
export function trustedTables({ all, isProjectTrusted }: Invocation): Table[] {
  return all.filter(({ scope }) => scope !== 'project' || isProjectTrusted);
}

export function trustedAllowRules(invocation: Invocation): ScopedRule[] {
  return trustedTables(invocation).flatMap((table) => scopedRules(listedIn(table, 'allow'), table.scope));
}

export function hitsOf(invocation: Invocation, list: Hit['list'], action: Action): Hit[] {
  return invocation.all.flatMap((table) => {
    const rules = parseRules(listedIn(table, list));
    if (rules.length === 0) return [];
    const source = { list, scope: table.scope };
    return readingsOf(action)
      .flatMap((reading) => [
        ...callHits(rules, reading, invocation),
        ...commandHits(rules, reading),
        ...fileHits(rules, reading, invocation, source),
        ...skillHits(rules, reading),
      ])
      .map((found) => ({ ...found, ...source }));
  });
}

export function describeHit({ rule, subject, list, scope }: Hit): string {
  return `The ${list} rule ${rule.text} in the ${scope} Claude settings covers ${subject}.`;
}

function callHits(rules: Rule[], { calls, shell }: Action, invocation: Invocation): Match[] {
  // Without Bash, Claude still has its tools for reading. Codex has only the shell.
  const hasOtherWay = ({ name }: ToolCall, { tool, specifier }: Rule): boolean => {
    if (!shell || tool !== name || specifier !== undefined) return false;
    return name === 'Bash' || name === 'PowerShell'
      ? onlyViewsFiles(shell.script)
      : isSearchAllowed(name, shell, invocation);
  };
  return calls.flatMap((call) =>
    rules
      .filter((rule) => !call.isForHooksOnly && matchesCall(rule, call.name, call.input) && !hasOtherWay(call, rule))
      .map((rule) => ({ rule, subject: `this ${call.name} call` })),
  );
}

/** Settings that deny Grep or Glob and allow `Bash(rg:*)` want the search done with that program. */
function isSearchAllowed(tool: string, { script }: ShellRun, invocation: Invocation): boolean {
  const commands = script.commands.filter((command) => searchOf(command)?.tool === tool);
  const allowed = withSpecifier(trustedAllowRules(invocation), 'Bash');
  const isAllowed = (command: ShellCommand): boolean =>
    allowed.some(({ specifier }) => commandMatcher({ source: '', commands: [command], isValid: true })(specifier));
  return commands.length > 0 && commands.every(isAllowed);
}

function withSpecifier(rules: Rule[], tool: string): Required<Rule>[] {
  return rules.filter((rule): rule is Required<Rule> => rule.tool === tool && !!rule.specifier && !parameterOf(rule));
}

function commandHits(rules: Rule[], { shell, runs }: Action): Match[] {
  const [ofBash, ofPowerShell] = [withSpecifier(rules, 'Bash'), withSpecifier(rules, 'PowerShell')];
  return runs.flatMap((run) => {
    const script = withoutData(run.script);
    const looks = plainLooks(script);
    const others = script.commands.filter((command) => !looks.has(command));
    const covers = commandMatcher(script);
    // `Bash(cat:*)` does not name the cmdlets that stand as `cat` here.
    const coversOthers = commandMatcher({ ...script, commands: others.filter((one) => !isReadingCmdlet(one)) });
    const rule =
      ofBash.find((one) => (isSteering(one) ? coversOthers : covers)(one.specifier)) ??
      ofPowerShell.find((one) => matchesPowerShell(one.specifier, isSteering(one) ? others : script.commands));
    const subject = run === shell ? 'this command' : `this patch, which amounts to \`${script.source}\``;
    return rule ? { rule, subject } : [];
  });
}

function isReadingCmdlet({ powerShellTexts: [written] = [], words: [program] }: ShellCommand): boolean {
  return (
    written !== undefined && READING_PROGRAMS.has(program?.value ?? '') && written.split(' ')[0] !== program?.value
  );
}

function fileHits(rules: Rule[], { files }: Action, invocation: Invocation, { list, scope }: HitSource): Match[] {
  const firstHit = (tool: string, verb: string, touched: Action['files']): Match[] => {
    const own = withSpecifier(rules, tool);
    if (own.length === 0 || touched.length === 0) return [];
    const ruleFor = fileMatcher(own, invocation, scope);
    for (const path of unique(touched.map((file) => file.path))) {
      const rule = ruleFor(path);
      if (rule) return [{ rule, subject: `${verb} ${path}` }];
    }
    return [];
  };
  const changed = files.filter(isChanged);
  const shown = files.filter(({ access }) => access === 'show');
  if (list === 'ask') return [...firstHit('Edit', 'changing', changed), ...firstHit('Read', 'reading', shown)];

  // What may not be read may not be edited either, though Claude lets the shell write to it.
  const patched = changed.filter(({ isPatched }) => isPatched);
  const noReading = rules.find(({ tool, specifier }) => tool === 'Read' && specifier === undefined);
  const looked = files.filter((file) => !isChanged(file));
  return [
    ...firstHit('Edit', 'changing', changed),
    ...firstHit('Read', 'reading', looked),
    ...firstHit('Read', 'changing', patched),
    ...(noReading && patched.length > 0 ? [{ rule: noReading, subject: 'changing any file' }] : []),
  ];
}

function skillHits(rules: Rule[], { calls }: Action): Match[] {
  const names = calls.flatMap(({ name, input }) => (name === 'Skill' ? [textField(input, 'skill')] : []));
  return names.flatMap((name) =>
    rules.filter((rule) => matchesSkill(rule, name)).map((rule) => ({ rule, subject: `the skill ${name}` })),
  );
}

/** Whether a hook with this `if` runs for this call. Unlike a permission rule, `Edit(…)` does not cover Write. */
export function conditionHolds(ifRule: string, { name, input, script }: ToolCall, invocation: Invocation): boolean {
  const rule = parseRule(ifRule);
  if (!rule || rule.tool === '*') return false;
  const { specifier } = rule;
  const isSpecific = specifier !== undefined && rule.tool === name && !parameterOf(rule);
  if (isSpecific && script)
    return readingsOf(withoutData(script)).some((one) =>
      name === 'Bash' ? meetsCommandCondition(specifier, one) : matchesPowerShell(specifier, one.commands),
    );
  const path = textField(input, 'file_path');
  if (!isSpecific || !path) return matchesCall(rule, name, input);
  const anchors = anchorsOf(invocation, 'project');
  return [path, realPathOf(path)].some((each) => meetsPathCondition(specifier, each, anchors));
}

export function claudeHomeOf({ home }: Invocation): string {
  return process.env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}

export function anchorsOf(invocation: Invocation, scope: Scope): Anchors {
  const { projectDir, settingsDir = projectDir, home } = invocation;
  if (scope === 'user') return { cwd: projectDir, source: claudeHomeOf(invocation), home };
  return { cwd: settingsDir, source: settingsDir, home };
}

/** Returns a function that finds the path rule of one scope that covers a file, by its name or through links. */
export function fileMatcher(rules: Rule[], invocation: Invocation, scope: Scope): (path: string) => Rule | undefined {
  const anchors = anchorsOf(invocation, scope);
  // Claude reads a relative pattern from the folder that it starts in.
  const starts = unique([invocation.projectDir, invocation.startDir]);
  const matchersFrom = (folders: string[]): ReturnType<typeof pathMatcher>[] => {
    const places = folders.map((cwd) => ({ ...anchors, cwd })).flatMap((start) => [start, realAnchors(start)]);
    return uniqueBy(places, (place) => JSON.stringify(place)).map((place) => pathMatcher(rules, place));
  };
  const usual = matchersFrom(starts);
  const links = rules.flatMap((rule) => {
    const named = namedPath(rule.specifier ?? '', anchors);
    const target = named && realPathOf(named);
    return target && target !== named ? [{ rule, target }] : [];
  });

  return (path) => {
    const isFolder = statOf(path)?.isDirectory() ?? false;
    const real = realPathOf(path);
    // For a subagent that is its worktree, and the folders there that stand for these.
    const [worktree, top = ''] = AGENT_WORKTREE.exec(path) ?? [];
    const twins = worktree && starts.map((start) => join(worktree, relative(invocation.checkout?.root ?? top, start)));
    const matchers = twins ? [...usual, ...matchersFrom([worktree, ...twins])] : usual;
    const [rule] = unique([path, real]).flatMap((each) => matchers.flatMap((covers) => covers(each, isFolder) ?? []));
    return rule ?? links.find(({ target }) => isWithin(real, target))?.rule;
  };
}

function realAnchors({ cwd, source, home }: Anchors): Anchors {
  return { cwd: realPathOf(cwd), source: realPathOf(source), home: realPathOf(home) };
}

/** For reading that no tool call shows. Ask rules count too, since nobody can be asked. */
export function readLimits({ permissions = [] }: Table): Rule[] {
  return parseRules(permissions.filter(isGuardRule).map(({ rule }) => rule)).filter(({ tool }) => tool === 'Read');
}
