// What `check --since` tells the reviewer of a change.
import { objectAt, parsedJson, textsOf, type JsonObject } from '../base/json.ts';
import { UserError } from '../base/errors.ts';
import { inlineShellCommands } from '../claude/rules/template.ts';
import { parseFrontmatter } from '../claude/source/frontmatter.ts';
import { valueAt } from '../codex/toml.ts';
import { listField } from '../convert/converter.ts';
import type { Item } from '../model/item.ts';
import type { RunRequest } from '../model/request.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { Since } from '../model/since.ts';
import { maskedSince } from '../report/mask.ts';
import { changedSince } from '../sync/since/compare.ts';
import { progress } from './progress.ts';
import type { RunPlan } from './run.ts';

const TOOL_LISTS = ['tools', 'disallowedTools', 'allowed-tools', 'disallowed-tools', 'skills'];

/** An ejected project has no part in a plan. */
export function sinceOf(revision: string, { places: { project }, scopes }: RunRequest, planned?: RunPlan): Since {
  if (!project || !scopes.includes('project')) throw new UserError('--since needs the project scope.');
  progress(`Comparing with ${revision}`);
  const units = (planned?.units ?? [])
    .filter(({ scope }) => scope === 'project')
    .map(({ reading, ...unit }) => ({ ...unit, setup: reading?.setup, factsOf: reading && factReader(reading.setup) }));
  return maskedSince(changedSince(revision, project, units), planned?.plan.secrets ?? []);
}

/** A hook's facts are in the table, and a rule is all in its id. */
function factReader({ servers, settings }: ScopeSetup): (item: Item, text: string) => JsonObject {
  return ({ id, kind }, text) => {
    const server = servers.find((one) => one.id === id);
    const setting = settings.find((one) => one.id === id);
    if (server) return serverFacts(objectAt(parsedJson(text.trimStart())), server.name);
    if (setting) return { [setting.key.join('.')]: valueAt(parsedJson(text.trimStart()), setting.key) };
    return ['hook', 'permission', 'plugin', 'package'].includes(kind) ? {} : markdownFacts(kind, text);
  };
}

function serverFacts(file: JsonObject, name: string): JsonObject {
  const { command, args, ...rest } = objectAt(valueAt(file, ['mcpServers', name]) ?? file[name]);
  return { command: command && [...textsOf(command), ...textsOf(args)].join(' '), ...rest };
}

function markdownFacts(kind: Item['kind'], text: string): JsonObject {
  const { frontmatter, body } = parseFrontmatter(text);
  // The name is in the id, and each hook is an item.
  const { name: _name, hooks: _hooks, 'argument-hint': _hint, ...fields } = frontmatter;
  const lists = TOOL_LISTS.filter((key) => key in fields).map((key) => [key, listField(fields[key])]);
  const shell = kind === 'skill' || kind === 'command' ? inlineShellCommands(body) : [];
  return {
    ...(kind === 'agent' && { tools: 'all' }),
    ...fields,
    ...Object.fromEntries(lists),
    'inline shell': shell.length > 0 ? shell : undefined,
    text: body,
  };
}
