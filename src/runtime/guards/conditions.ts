import { realPathOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import {
  matchesCall,
  matchesPowerShell,
  meetsCommandCondition,
  meetsPathCondition,
  parameterOf,
  parseRule,
} from '../../claude/rules/permissions/index.ts';
import { readingsOf } from '../../claude/rules/shell/script.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { shellRun } from '../tools/shell.ts';
import { anchorsOf } from './places.ts';

/** Whether a hook with this `if` runs for this call. Unlike a permission rule, `Edit(…)` does not cover Write. */
export function conditionHolds(ifRule: string, { name, input }: ToolCall, invocation: Invocation): boolean {
  const rule = parseRule(ifRule);
  if (!rule || rule.tool === '*') return false;
  const { specifier } = rule;
  if (specifier === undefined || rule.tool !== name || parameterOf(rule)) return matchesCall(rule, name, input);
  if (name === 'Bash' || name === 'PowerShell') {
    const { script } = shellRun(textField(input, 'command'), invocation.payload.cwd, invocation.home);
    return readingsOf(script).some((one) =>
      name === 'Bash' ? meetsCommandCondition(specifier, one) : matchesPowerShell(specifier, one.commands),
    );
  }
  const path = textField(input, 'file_path');
  if (!path) return matchesCall(rule, name, input);
  const anchors = anchorsOf(invocation, 'project');
  return [path, realPathOf(path)].some((each) => meetsPathCondition(specifier, each, anchors));
}
