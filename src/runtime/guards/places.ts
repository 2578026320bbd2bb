import { join } from 'node:path';
import type { Scope } from '../../model/scope.ts';
import type { Anchors } from '../../semantics/permissions/index.ts';
import type { Invocation } from '../invocation.ts';

export function claudeHomeOf({ home }: Invocation): string {
  return process.env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}

export function anchorsOf(invocation: Invocation, scope: Scope): Anchors {
  const { projectDir, home } = invocation;
  return { cwd: projectDir, source: scope === 'user' ? claudeHomeOf(invocation) : projectDir, home };
}
