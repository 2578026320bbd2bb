import { HARMLESS_SERVER_KEYS, mayAllow, PERMISSION_KEYS } from '../../codex/trust-risks.ts';
import { asWritten, keyId, type Leaf, leavesOf, parseToml, tomlKey } from '../../codex/toml.ts';
import { unique } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import type { Output } from '../../model/output.ts';
import { contentHash, valueHash } from './content.ts';

/** A `config.toml` or a rules file that project trust switches on. `text` is absent when it cannot be read. */
export interface TrustedFile {
  path: string;
  text?: string;
}

/**
 * One sentence for each thing in the files that could widen what Codex does, and that this run did not generate.
 * The lock has no say here, since it comes with the clone.
 */
export function foreignRisks(files: TrustedFile[], outputs: Output[]): string[] {
  return files.flatMap(({ path, text }) => {
    const ours = outputs.filter((output) => output.path === path);
    if (text === undefined) return [`${path} cannot be read, so what it switches on is unknown.`];
    if (path.endsWith('.toml')) return configRisks(path, text, ours);
    const isOurs = ours.some((output) => output.type === 'file' && contentHash(output.content) === contentHash(text));
    return !isOurs && mayAllow(text) ? [`${path} has rules that may let commands run outside the sandbox.`] : [];
  });
}

function configRisks(path: string, text: string, outputs: Output[]): string[] {
  let leaves: Leaf[];
  try {
    leaves = leavesOf<Json>(parseToml(text));
  } catch {
    return [`${path} is not valid TOML, so what it switches on is unknown.`];
  }
  const generated = new Map(
    outputs
      .flatMap((output) => (output.type === 'key' ? leavesOf(asWritten(output.value), output.key) : []))
      .map(({ key, value }) => [keyId(key), valueHash(value)]),
  );
  const risks = leaves.flatMap(({ key, value }) => {
    const [root = '', server = '', field = ''] = key;
    if (PERMISSION_KEYS.includes(root)) return [`${path} sets ${root}, which cc2codex did not write.`];
    if (root !== 'mcp_servers' || generated.get(keyId(key)) === valueHash(value)) return [];
    if (HARMLESS_SERVER_KEYS.has(field) || (field === 'enabled' && value === false)) return [];
    const isOurServer = ['command', 'url'].some((name) => generated.has(keyId([root, server, name])));
    const what = isOurServer ? `sets ${tomlKey(key)}` : `defines the MCP server ${tomlKey([server])}`;
    return [`${path} ${what}, which cc2codex did not write.`];
  });
  return unique(risks);
}
