// Bash is the oracle: with the value filled in, a script prints what it did before.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withSubstitutionFilled } from '../../src/claude/rules/shell/substitutions.ts';

const ROOT = '$(printenv ROOT || pwd)';
const printed = (script, value) =>
  execFileSync('bash', ['-c', script], { env: { ...process.env, ROOT: value } }).toString();
const RUN = [
  'echo "@/a" "x@"',
  'dir=@/a; echo "$dir"',
  'echo "$(echo "@")"',
  'cat <<END\n@/a\nEND',
  'echo "é ${none:-@}"',
];
const TEXT = ["echo '@'", "cat <<'END'\n@\nEND", 'echo "\\@"', 'true # @'];

test.each(['/work/shop', `/my "shop" $x's \`é\``])('a substitution that would run becomes %s', (value) => {
  for (const script of RUN.map((one) => one.replaceAll('@', () => ROOT))) {
    const filled = withSubstitutionFilled(script, ROOT, value);
    expect(printed(filled, 'unused'), script).toBe(printed(script, value));
  }
});

test.each(TEXT)('one that is text stays: %j', (one) => {
  const script = one.replace('@', () => ROOT);
  expect(withSubstitutionFilled(script, ROOT, '/work')).toBe(script);
});
