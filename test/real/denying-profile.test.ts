import { expect, test } from 'vitest';
import { NOTES } from '../../src/model/notes/index.ts';
import { CODEX_BIN } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

test('the permission profile that a note spells out keeps a program from the file, and from no other', () => {
  const lines = NOTES['permission-unnamed-files'].fix.match(/(?<=`)[\w.]+ = [^`]+/g);
  const box = project({ '.env': 'HIDDEN\n', 'a.txt': 'OPEN\n', '~/.codex/config.toml': '' });
  const read = () => box.run(CODEX_BIN, ['sandbox', '--', 'cat', '.env', 'a.txt']).stdout;
  expect(read()).toBe('HIDDEN\nOPEN\n');
  box.write({ '~/.codex/config.toml': lines.join('\n') });
  expect(read()).toBe('OPEN\n');
});
