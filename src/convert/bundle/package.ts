// A plugin shares no file with anybody, so what would be keys and hook entries becomes whole files.
import { groupBy } from '../../base/collections.ts';
import type { JsonObject } from '../../base/json.ts';
import { tomlPair } from '../../base/toml-line.ts';
import { pluginManifest } from '../../codex/plugins.ts';
import { keyId } from '../../codex/toml.ts';
import type { CollectedPlugin } from '../../model/bundle.ts';
import { withNotes, type Item } from '../../model/item.ts';
import type { OutputPath } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import { factsOf, type FileOutput, type KeyOutput } from '../../model/output.ts';
import type { Context, ConvertedScope } from '../converter.ts';
import { pluginRoot } from '../plugins/root.ts';
import { DESCRIPTIONS_KEY } from '../skills/catalog.ts';

/** Reviewers need not read a second copy. */
const ATTRIBUTES = '* linguist-generated=true\n';

export function packaged(
  { setup, items, outputs }: ConvertedScope,
  plugin: CollectedPlugin & { version: string; root: OutputPath },
  context: Context,
  licences: string,
): { items: Item[]; outputs: FileOutput[] } {
  const { layout } = context;
  const { root, codexManifest: manifest } = plugin;
  const entries = outputs.filter((output) => output.type === 'hookEntry');
  const keys = outputs.filter((output) => output.type === 'key');
  const servers = keys.filter(({ key }) => key[0] === 'mcp_servers');
  // The introductions stand in for the key that shows descriptions.
  const unset = keys.filter(({ key }) => key[0] !== 'mcp_servers' && keyId(key) !== keyId(DESCRIPTIONS_KEY));
  const hooks = [...groupBy(entries, ({ event }) => event)].map(([event, all]) => [
    event,
    all.map(({ group }) => group),
  ]);
  const [copy = root] = setup.plugins.map((one) => pluginRoot(one, context));
  const files = [
    ...outputs.filter((output) => output.type === 'file'),
    textFile(`${root}/.gitattributes`, ATTRIBUTES),
    ...(entries.length > 0 ? [jsonFile(layout.hooks, { hooks: Object.fromEntries(hooks) })] : []),
    ...(outputs.some((output) => factsOf(output).needsNode) ? [textFile(`${layout.own}/LICENSES.txt`, licences)] : []),
    jsonFile(
      layout.config,
      pluginManifest({
        ...plugin,
        handMade: manifest && { manifest, folder: copy.slice(root.length + 1) },
        hasHooks: entries.length > 0,
        mcpServers: Object.fromEntries(servers.map(({ key, value }) => [key[1], value])),
      }),
    ),
  ];
  return { items: items.map((item) => withUnsetKeys(item, unset)), outputs: files };
}

function withUnsetKeys(item: Item, keys: KeyOutput[]): Item {
  if (item.kind !== 'plugin' || keys.length === 0) return item;
  const names = keys.map(({ key }) => key.join('.')).join(', ');
  const lines = keys.map(({ key, value }) => tomlPair(key, value)).join('\n');
  return withNotes(item, [note('bundle-needs-config', names, lines)]);
}

export function jsonFile(path: OutputPath, value: JsonObject): FileOutput {
  return textFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

function textFile(path: OutputPath, content: string): FileOutput {
  return { type: 'file', role: 'pluginFile', path, content };
}
