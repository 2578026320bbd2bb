// Names what Codex's own `/import` left behind, on the item that it came from. None of it is ours to delete.
import { isDeepStrictEqual } from 'node:util';
import { applying, groupBy } from '../base/collections.ts';
import type { Json } from '../base/json.ts';
import { valueAt } from '../codex/toml.ts';
import type { ConvertedScope } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import { withNotes, type Item } from '../model/item.ts';
import { note, type Note } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { maskTokens } from '../model/tokens.ts';
import type { Context } from './converter.ts';
import { SET_KEY } from './environment.ts';

type Leftover = [id: string, note: Note];

export function withLeftovers(items: Item[], { setup, existing, before: { project } }: Context): Item[] {
  const converted = new Set(items.filter(({ outcome }) => isConverted(outcome)).map(({ id }) => id));
  const doubles = [
    // The importer writes local settings into the project's files.
    ...doubledHooks(setup, applying(existing, project?.existing)),
    ...renamedSkills(setup, existing),
    ...rewordedInstructions(setup, existing),
  ];
  const leaks = project ? [...leakedValues(setup, project), ...leakedCommands(setup, project.existing)] : [];
  const found = groupBy([...doubles.filter(([id]) => converted.has(id)), ...leaks], ([id]) => id);
  return items.map((item) => withNotes(item, found.get(item.id)?.map(([, own]) => own) ?? []));
}

function doubledHooks({ hooks }: ScopeSetup, places: Existing[]): Leftover[] {
  const copies = places.flatMap((place) => place.hooks);
  return hooks.flatMap(({ id, event, handler }): Leftover[] => {
    if (handler.type !== 'command') return [];
    // A copy may have got more arguments. With others it does another job.
    const own = `${commandIdentity(handler.command)} `;
    const copy = copies.find((one) => one.event === event && `${commandIdentity(one.command)} `.startsWith(own));
    return copy ? [[id, note('import-doubled-hook', `${event} in ${copy.path}`)]] : [];
  });
}

/** The importer copies `.claude/hooks/` to `.codex/hooks/` and points the command there, in new quotes. */
function commandIdentity(command: string): string {
  const unquoted = command.replace(/["']/g, '').trim();
  return /\.(?:claude|codex)\/hooks\/(.+)/s.exec(unquoted)?.[1] ?? unquoted;
}

function renamedSkills({ skills }: ScopeSetup, existing: Existing): Leftover[] {
  const folders = new Map(existing.skills.map(({ name, folder }) => [name, folder]));
  return skills.flatMap(({ id, name, kind }): Leftover[] => {
    const folder = folders.get(`source-command-${name.toLowerCase().replace(/[^a-z0-9]+/g, '-')}`);
    return folder && kind === 'command' ? [[id, note('import-renamed-skill', folder)]] : [];
  });
}

function rewordedInstructions({ instructions }: ScopeSetup, { agentsMd }: Existing): Leftover[] {
  const present = new Set(agentsMd?.text.split('\n').map((line) => line.trim()));
  // A file that somebody wrote for Codex shares a line or two with `CLAUDE.md`, such as its heading. A copy has most.
  const isCopied = (text: string): boolean => {
    const lines = text.split('\n').flatMap((line) => line.trim() || []);
    const copied = lines.filter((line) => present.has(reworded(line)));
    return copied.length > lines.length / 2 && copied.some((line) => !present.has(line));
  };
  return instructions
    .filter(({ source, text }) => source.path.endsWith('CLAUDE.md') && isCopied(text))
    .map(({ id }) => [id, note('import-reworded-instructions')]);
}

function reworded(line: string): string {
  return line.replace(/\bclaude\.md\b/gi, 'AGENTS.md').replace(/\bclaude(?:[ _-]?code)?\b/gi, 'Codex');
}

/** Personal values that stand in the project's config, unless the project's own Claude files have them too. */
function leakedValues(setup: ScopeSetup, project: ConvertedScope): Leftover[] {
  const shared = new Set(literalValues(project.setup).map(({ key, value }) => JSON.stringify([key, value])));
  const { config, configPath } = project.existing;
  return literalValues(setup)
    .filter(
      ({ key, value }) => isDeepStrictEqual(value, valueAt(config, key)) && !shared.has(JSON.stringify([key, value])),
    )
    .map(({ id, key }) => [id, note('import-leaked-value', `${key.join('.')} in ${configPath}`)]);
}

function leakedCommands({ hooks }: ScopeSetup, project: Existing): Leftover[] {
  const withTokens = project.hooks.filter(({ command }) => maskTokens(command) !== command);
  return hooks.flatMap(({ id, handler }): Leftover[] => {
    const copy = handler.type === 'command' && withTokens.find(({ command }) => command === handler.command);
    return copy ? [[id, note('import-leaked-value', `${copy.event} in ${copy.path}`)]] : [];
  });
}

/** Each literal value of a setup, with the config key to which the importer would copy it. */
function literalValues({ settings, servers }: ScopeSetup): { id: string; key: string[]; value: Json }[] {
  const variables = settings
    .filter(({ key }) => key[0] === 'env')
    .map(({ id, key, value }) => ({ id, key: [...SET_KEY, ...key.slice(1)], value }));
  const ofServers = servers.flatMap(({ id, name, transport }) => {
    const [table, values] = transport.type === 'stdio' ? ['env', transport.env] : ['http_headers', transport.headers];
    const named = Object.entries(values).map(([key, value]) => ({ id, key: ['mcp_servers', name, table, key], value }));
    const [field, words] = transport.type === 'stdio' ? ['args', transport.args] : ['url', transport.url];
    const line = [words].flat().join(' ');
    return maskTokens(line) === line ? named : [...named, { id, key: ['mcp_servers', name, field], value: words }];
  });
  return [...variables, ...ofServers];
}
