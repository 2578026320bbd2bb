// Holds our tables against the pinned Claude Code, so that what is new in it shows when the pin moves.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { claudeToolsIn } from '../../src/claude/rules/claude-tools.ts';
import { parseHooks } from '../../src/claude/rules/hooks/declared.ts';
import { SETTING_ROWS } from '../../src/convert/settings.ts';
import { HOOK_EVENTS } from '../../src/model/hooks.ts';
import { TOOLS } from '../support/binaries.mjs';
import { runClaude, textOf } from '../support/claude-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

/** Claude Code writes or once took them, though its schema does not list them. */
const UNLISTED_KEYS = ['autoUpdates', 'awaySummaryEnabled', 'disabledMcpServers', 'feedbackSurveyState'];
const RULE_LISTS = /^permissions\.(allow|ask|deny)$/;

test('every setting, hook event and handler field of the schema is known', async () => {
  const box = project();
  // This bundled skill ends with the whole schema.
  const { requests } = await runClaude({ home: box.home, cwd: box.repo, prompt: '/update-config' });
  const text = requests[0].messages.map(({ content }) => textOf(content)).join('\n');
  const { hooks, permissions, ...others } = JSON.parse(/^\{\n {2}"\$schema".*?^\}$/ms.exec(text)[0]).properties;
  const inner = Object.keys(permissions.properties).map((key) => `permissions.${key}`);
  const real = [...Object.keys(others), ...inner.filter((key) => !RULE_LISTS.test(key))];
  const ours = SETTING_ROWS.flatMap(({ keys }) => keys).filter((key) => /^(permissions\.)?[\w$]+$/.test(key));
  expect(ours.sort()).toEqual([...real, ...UNLISTED_KEYS].sort());

  expect(Object.keys(HOOK_EVENTS).sort()).toEqual(hooks.propertyNames.enum.sort());
  const { anyOf, oneOf = anyOf } = hooks.additionalProperties.items.properties.hooks.items;
  const samples = { string: 'x', number: 1, boolean: true, array: [], object: {} };
  const handlers = oneOf.map(({ properties }) =>
    Object.fromEntries(
      Object.entries<any>(properties).map(([key, field]) => [
        key,
        field.const ?? field.enum?.[0] ?? samples[field.type],
      ]),
    ),
  );
  const parsed = parseHooks({ Stop: [{ hooks: handlers }] }, () => undefined);
  expect(parsed.hooks.map(({ unknownFields }) => unknownFields)).toEqual(handlers.map(() => []));
});

test('every tool and bundled skill is in the glossary', async () => {
  const box = project();
  const { init } = await runClaude({ home: box.home, cwd: box.repo, prompt: 'go' });
  // The types also have the tools that a run like this one is not offered.
  const types = readFileSync(`${TOOLS}/../@anthropic-ai/claude-code/sdk-tools.d.ts`, 'utf8');
  const typed = [...types.matchAll(/^export interface (?:File)?(\w+)Input\b/gm)].map(([, name]) =>
    name.includes('McpResource') ? `${name}Tool` : name,
  );
  const mentions = [...init.tools, ...typed].map((name) => `${name} tool`);
  mentions.push(...[...init.skills, 'security-review'].map((name) => `/${name}`));
  expect(new Set(mentions.filter((text) => claudeToolsIn(text).length === 0))).toEqual(
    new Set(['Bash tool', 'Mcp tool']),
  );
});

test.each(['caf\u00E9-\u{1F600}', `cafe\u0301-\u{1F600}-${'d'.repeat(190)}`])(
  'auto memory is found in the folder that Claude Code names: %#',
  async (name) => {
    const box = project({ 'CLAUDE.md': 'Shop.\n' }, name);
    const { init } = await runClaude({ home: box.home, cwd: box.repo, prompt: 'go' });
    box.write({ [`${init.memory_paths.auto.replace(box.home, '~')}MEMORY.md`]: '- MARK_MEMORY\n' });
    box.must('apply', '--trust');
    expect((await codexTurn(box, [])).seen).toContain('MARK_MEMORY');
  },
);
