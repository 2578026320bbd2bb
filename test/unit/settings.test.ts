import { expect, test } from 'vitest';
import { SETTING_ROWS } from '../../src/convert/settings.ts';
import { converted, entry, setting } from '../support/convert.ts';

const one = (key, value, options) => converted({ settings: [setting(key, value)] }, options);

test.each([
  ['env.ANTHROPIC_API_KEY', 'x', 'skipped setting-sign-in'],
  ['env.CLAUDE_CODE_OAUTH_TOKEN', 'x', 'skipped setting-sign-in'],
  ['env.CLAUDE_CODE_MAX_OUTPUT_TOKENS', '1', 'skipped setting-claude-only'],
  ['env.CLAUDE_CODE_ENABLE_TODO_TOOLS', '0', 'skipped setting-claude-only'],
  ['env.BASH_MAX_TIMEOUT_MS', '1', 'skipped setting-claude-only'],
  ['apiKeyHelper', './key.sh', 'skipped setting-sign-in'],
  ['model', 'opus', 'skipped setting-model'],
  ['spinnerTipsEnabled', false, 'skipped setting-claude-only'],
  ['statusLine', { type: 'command', command: 'x' }, 'manual setting-status-line'],
  ['outputStyle', 'Gone', 'manual setting-style-missing'],
  ['outputStyle', 'default', 'skipped setting-no-effect'],
  ['includeCoAuthoredBy', true, 'skipped setting-claude-only'],
  ['permissions.defaultMode', 'bypassPermissions', 'manual setting-mode-looser'],
  ['permissions.defaultMode', 'acceptEdits', 'skipped setting-mode-ordinary'],
  ['permissions.defaultMode', 'plan', 'manual setting-mode-stricter'],
  ['permissions.defaultMode', 'dontAsk', 'manual setting-mode-stricter'],
  ['permissions.additionalDirectories', ['..'], 'manual setting-directories'],
  ['permissions.disableBypassPermissionsMode', 'disable', 'manual setting-policy'],
  ['sandbox', { network: { allowedDomains: ['*'] } }, 'manual setting-sandbox'],
  ['sandbox', { enabled: false }, 'skipped setting-no-effect'],
  ['deniedMcpServers', [{ serverUrl: '*' }], 'manual setting-policy'],
  ['strictKnownMarketplaces', [], 'manual setting-policy'],
  ['disableSideloadFlags', true, 'manual setting-policy'],
  ['disableSideloadFlags', false, 'skipped setting-no-effect'],
  ['bashOutputMaxChars', 90_000, 'manual setting-no-counterpart'],
  ['managedMcpServers', { docs: {} }, 'skipped setting-no-effect'],
  ['spinnerTipEnabled', false, 'manual setting-unknown'],
  ['constructor', 1, 'manual setting-unknown'],
  ['permissions.invented', 1, 'manual setting-unknown'],
])('%s = %j is %s, and writes nothing', (key, value, claim) => {
  expect(one(key, value)).toMatchObject({ claims: [claim], outputs: [] });
});

test("Claude's sandbox reaches the runtime's table, and opens nothing in Codex", () => {
  const { claims, outputs } = one('sandbox', { enabled: true, network: { allowedDomains: ['*'] } });
  expect([claims, outputs.map(({ role }) => role)]).toEqual([['manual setting-sandbox'], ['table']]);
  expect(JSON.parse(outputs[0].content).settings).toEqual({ sandbox: { enabled: true } });
});

test("the variable for Claude's to-do list switches Codex's on, unless the user has switched that off", () => {
  const withOwn = (config) => one('env.CLAUDE_CODE_ENABLE_TODO_TOOLS', 'true', { existing: { config } });
  expect(withOwn({}).claims).toEqual(['native']);
  expect(JSON.stringify(withOwn({}).outputs)).toContain('update_plan');
  const off = { tools: { update_plan: { enabled: false } } };
  expect(withOwn(off)).toMatchObject({ claims: ['manual setting-key-taken'], outputs: [] });
});

test.each([
  ['medium', 'medium'],
  ['max', 'high'],
])('a high effort under a maxEffortLevel of %s is %s', (limit, effort) => {
  const { outputs } = converted({ settings: [setting('effortLevel', 'high'), setting('maxEffortLevel', limit)] });
  expect(JSON.stringify(outputs)).toContain(`"value":"${effort}"`);
});

test('no key has two rows', () => {
  const keys = SETTING_ROWS.flatMap((row) => row.keys);
  expect(keys).toEqual([...new Set(keys)]);
});

test("a key that the user set stays, and the same value counts as Claude's", () => {
  const withOwn = (effort) => one('effortLevel', 'high', { existing: { config: { model_reasoning_effort: effort } } });
  expect(withOwn('low')).toMatchObject({ claims: ['manual setting-key-taken'], outputs: [] });
  expect(withOwn('high')).toMatchObject({ claims: ['native'], outputs: [] });
});

test('a local value sets no key, since the home has one config for all projects', () => {
  expect(one('effortLevel', 'high', { scope: 'local' })).toMatchObject({
    claims: ['manual setting-local-key'],
    outputs: [],
  });
  expect(JSON.stringify(one('env.STAGE', 'mine', { scope: 'local' }).keys)).not.toContain('mine');
});

test('of two files in one scope, the stronger one sets the key', () => {
  const { claims, keys } = converted({ settings: [setting('env.A', 'weak'), setting('env.A', 'strong')] });
  expect(claims).toEqual(['skipped setting-overridden', 'native']);
  expect(keys).toEqual({ 'shell_environment_policy.set.A': 'strong' });
});

test("a plugin's forced style takes the place of the chosen one", () => {
  const style = { name: 'Loud', plugin: 'kit', frontmatter: { 'force-for-plugin': true }, body: 'SHOUT' };
  const { guidance, claims } = converted({
    settings: [setting('outputStyle', 'Explanatory')],
    outputStyles: [entry('setting', 'loud', 'loud.md', style)],
  });
  expect(guidance).toEqual(['In this project, write in this style:\n\nSHOUT']);
  expect(claims).toEqual(['skipped setting-overridden', 'partial setting-style-adds']);
});

test("personal excludes that match the project's instructions say that those stay", () => {
  const instructions = [entry('rule', 'a', '.claude/rules/a.md', { realPath: '.claude/rules/a.md', text: 'A' })];
  const options = { scope: 'local', before: { project: converted({ instructions }) } };
  expect(one('claudeMdExcludes', ['**/rules/a.md'], options).claims).toEqual(['partial setting-excludes-shared']);
  expect(one('claudeMdExcludes', ['**/b.md'], options).claims).toEqual(['native']);
});
