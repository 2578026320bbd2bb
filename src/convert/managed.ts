// An administrator's settings are converted like a person's own, so Codex does not enforce them.
import { objectAt } from '../base/json.ts';
import { prefixOf } from '../claude/rules/permissions/commands.ts';
import { parseRule } from '../claude/rules/permissions/rule.ts';
import { tomlFile } from '../codex/toml.ts';
import { withNotes, type Item } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import type { TomlValue } from '../model/output.ts';
import { filterSourceItems, settingValue, type ScopeSetup } from '../model/setup.ts';

const HEADING = `# Codex enforces this by itself. It has no form for hooks written for Claude, for path rules that are relative to a
# project, or for command rules that are more than a prefix: those stay with cc2codex.
`;

/** Says that a person can switch the managed items off, and what an administrator would install to prevent that. */
export function withManagedNotes(items: Item[], setup: ScopeSetup): Item[] {
  const managed = items.filter(({ isManaged }) => isManaged);
  const carrier = managed.find(({ outcome }) => outcome !== 'skipped') ?? managed[0];
  if (!carrier) return items;
  const requirements = note('managed-requirements', undefined, requirementsFile(setup));
  return items.map((item) =>
    withNotes(item, [item.isManaged && note('managed-switchable'), item === carrier && requirements]),
  );
}

/** Codex's `requirements.toml`, with all of the managed settings that it can hold. */
function requirementsFile(whole: ScopeSetup): string {
  const setup = filterSourceItems(whole, ({ isManaged }) => isManaged === true);
  const rules = setup.permissions.flatMap(({ list, rule }) => {
    const parsed = list === 'allow' ? undefined : parseRule(rule);
    return parsed ? [{ ...parsed, list }] : [];
  });
  // The report would mask a word after `token =` as a secret.
  const prefixRules = rules.flatMap(({ tool, specifier = '', list, text }) => {
    const pattern = (tool === 'Bash' ? prefixOf(specifier) : undefined)?.map((token) => ({ any_of: [token] }));
    return pattern
      ? { pattern, decision: list === 'ask' ? 'prompt' : 'forbidden', justification: `Managed rule ${text}` }
      : [];
  });
  // A relative path there protects nothing.
  const unreadable = rules.flatMap(({ tool, specifier, list }) =>
    tool === 'Read' && list === 'deny' && specifier?.startsWith('//') ? specifier.slice(1) : [],
  );
  const keepsSandbox =
    settingValue(setup, 'permissions', 'disableBypassPermissionsMode') === 'disable' ||
    objectAt(settingValue(setup, 'sandbox')).enabled === true;
  const always = setup.instructions.filter(({ paths }) => !paths).map(({ text }) => text);
  const texts = [...always, settingValue(setup, 'claudeMd')].filter((text) => typeof text === 'string');

  const file: Record<string, TomlValue> = {};
  if (keepsSandbox) file.allowed_sandbox_modes = ['read-only', 'workspace-write'];
  if (rules.some(({ tool, list }) => tool === 'WebSearch' && list === 'deny'))
    file.allowed_web_search_modes = ['disabled'];
  if (texts.length > 0) file.additional_developer_instructions = texts.join('\n\n');
  file.features = { hooks: true };
  if (prefixRules.length > 0) file.rules = { prefix_rules: prefixRules };
  if (unreadable.length > 0) file.permissions = { filesystem: { deny_read: unreadable } };
  return HEADING + tomlFile(file).trimEnd();
}
