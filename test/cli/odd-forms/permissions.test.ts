import { expect, test } from 'vitest';
import { permissions } from '../../parity/kit.mjs';
import { shellCall } from '../../support/tool-event.ts';
import { applied, denies } from './applied.ts';

test('a variable before the command, and a wildcard within it', () => {
  const box = applied(permissions({ deny: ['Bash(CI=* make *)', 'Bash(git -C * push *)', 'Bash(git -C :* show:*)'] }));
  const commands = ['CI=1 make all', 'make all', 'git -C a push b', 'git -C a show b'];
  // Before a closing `:*`, Claude takes any other `*` literally.
  expect(commands.map((command) => denies(box.send('PreToolUse', shellCall(command))))).toEqual([
    true,
    false,
    true,
    false,
  ]);
});

test('fragments of shell saved as rules', () => {
  const box = applied(permissions({ allow: ['Bash(done)', 'Bash(do echo "$f")', 'Bash(for f in *.md)'] }));
  expect(Object.values(box.outcomes)).toEqual(['skipped', 'skipped', 'skipped']);
  expect(box.exists('.codex/rules')).toBe(false);
});

test('the same rules in shared and in committed local settings', () => {
  const rules = { permissions: { deny: ['Bash(rm:*)'] } };
  const box = applied({ '.claude/settings.json': rules, '.claude/settings.local.json': rules });
  expect(box.items).toMatchObject([
    { id: 'permission/deny/Bash(rm:*)', source: { path: '.claude/settings.json' } },
    { outcome: 'skipped', notes: [{ code: 'source-repeated' }] },
  ]);
  expect(box.text('.codex/rules/cc2codex.rules').match(/prefix_rule/g)).toHaveLength(1);
});
