import { expect, test } from 'vitest';
import { maskTokens } from '../../src/model/tokens.ts';
import { masker, maskValues } from '../../src/report/mask.ts';

test.each([
  ['curl -H "Authorization: Bearer abc123def" x', 'curl -H "Authorization: Bearer ****" x'],
  ['curl -H "Authorization: Basic dXNlcjpwdw==" x', 'curl -H "Authorization: Basic ****" x'],
  ['GITHUB_TOKEN=abcdef123 ./x.sh', 'GITHUB_TOKEN=**** ./x.sh'],
  ['notify --api-key abcdef123 --loud', 'notify --api-key **** --loud'],
  ['args = ["--token", "abcdef123"]', 'args = ["--token", "****"]'],
  ['"X-Api-Key": "abcdef123",', '"X-Api-Key": "****",'],
  ['DB_PASSWORD = "hunter22"', 'DB_PASSWORD = "****"'],
  ['psql postgres://me:hunter2@db/shop', 'psql postgres://me:****@db/shop'],
  ['curl "http://localhost/x?access_token=abcdef123&a=1"', 'curl "http://localhost/x?access_token=****&a=1"'],
  [`echo ghp_${'a'.repeat(36)} sk-${'b'.repeat(30)}`, 'echo **** ****'],
  ['npx cli run --key abcdef123', 'npx cli run --key ****'],
  ['Bash(curl -u me:hunter22 x)', 'Bash(curl -u me:**** x)'],
  ['Bash(mysql -u root -phunter22:*)', 'Bash(mysql -u root -p****:*)'],
  ['["sshpass", "-p", "hunter22", "ssh"]', '["sshpass", "-p", "****", "ssh"]'],
  ['http://localhost/x?key=abcdef123&sig=abcdef123', 'http://localhost/x?key=****&sig=****'],
  [`http://${'a1'.repeat(12)}@localhost http://me:p@ss@localhost`, 'http://****@localhost http://me:****@localhost'],
])('hides the credential in %s', (text, masked) => {
  expect(maskTokens(text)).toBe(masked);
});

test.each([
  'curl -H "Authorization: Bearer $TOKEN" x',
  'API_KEY="${API_KEY}" run',
  'bearer_token_env_var = "TRACKER_TOKEN"',
  'scan --secret ./secrets.txt',
  'Bash(cat secrets:*)',
  'python3 .claude/hooks/check-secrets.py --max-tokens 100000',
  'task-runner-for-the-whole-team',
  'mysql -p shop_db',
  'docker run -u 1000:1000 x',
  'rotate-key production',
])('leaves %s alone', (text) => {
  expect(maskTokens(text)).toBe(text);
});

test('hides a known value in raw and in quoted form, and a short one only as a whole string', () => {
  const mask = masker(['a "quoted" value', 'on']);
  expect(mask('x a "quoted" value y')).toBe('x **** y');
  expect(mask(JSON.stringify({ a: 'a "quoted" value', b: 'on', c: 'only' }))).toBe(
    '{"a":"****","b":"****","c":"only"}',
  );
});

test.each([
  ['-STAGE = "anything"', '-STAGE = "****"'],
  ['+  "X-Who": "a \\" b",', '+  "X-Who": "****",'],
  [` env = { A = 'one', "b c" = "two" }`, ' env = { A = "****", "b c" = "****" }'],
  ['+  "command": "run A=\\"b\\"",', '+  "command": "run A=\\"b\\"",'],
  ['-    "an \\"argument\\"",', '-    "****",'],
  ['+timeout = 5', '+timeout = 5'],
])('hides the values in the personal line %s', (line, masked) => {
  expect(maskValues(line)).toBe(masked);
});

test('very long lines neither hang nor overflow the stack', () => {
  const nearTokens = 'eyJ-'.repeat(250_000);
  expect(maskTokens(nearTokens) === nearTokens).toBe(true);
  expect(maskValues(`+ "a": "${'a'.repeat(2e7)}"`)).toBe('+ "a": "****"');
});
