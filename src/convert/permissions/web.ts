import { parseRule } from '../../claude/rules/permissions/rule.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

export const WEB_SEARCH_OFF = { key: ['web_search'], value: 'disabled' };

/** `ours`: we switch it off. `off`: the user already has. `on`: it stays as it is. */
export type WebSearch = 'ours' | 'off' | 'on';

/** Codex's one web tool both searches and opens pages. It goes where Claude denies every search. */
export function webSearchOf({ permissions }: ScopeSetup, { existing, target }: Context): WebSearch {
  const { web_search: mode } = existing.config;
  if (mode !== undefined) return mode === WEB_SEARCH_OFF.value ? 'off' : 'on';
  const isDenied = permissions.some((entry) => {
    const rule = entry.list === 'deny' ? parseRule(entry.rule) : undefined;
    return rule?.tool === 'WebSearch' && rule.specifier === undefined;
  });

  return isDenied && target.hasOwnConfig ? 'ours' : 'on';
}
