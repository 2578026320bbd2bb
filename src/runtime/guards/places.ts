import { join } from 'node:path';
import type { Scope } from '../../model/scope.ts';
import type { Anchors } from '../../claude/rules/permissions/index.ts';
import type { Invocation } from '../invocation.ts';

export function claudeHomeOf({ home }: Invocation): string {
  return process.env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}

export function anchorsOf(invocation: Invocation, scope: Scope): Anchors {
  const { projectDir, settingsDir = projectDir, home } = invocation;
  if (scope === 'user') return { cwd: projectDir, source: claudeHomeOf(invocation), home };
  return { cwd: settingsDir, source: settingsDir, home };
}
