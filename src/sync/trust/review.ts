// What trust in a project would switch on besides our output. The lock has no say here, since it comes with the clone.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitRootUnlessHome } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { entriesAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { tomlKey } from '../../base/toml-line.ts';
import { mayAllow } from '../../codex/rules.ts';
import { asReadBack, keyId, leavesOf, parseToml } from '../../codex/toml.ts';
import { HARMLESS_SERVER_KEYS, PERMISSION_KEYS } from '../../codex/trust.ts';
import type { Output } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Places, Project } from '../../model/places.ts';
import type { Change, Wanted } from '../../model/plan.ts';
import type { DestinationDisk } from '../output-disk.ts';
import { contentHash, valueHash } from '../plan/content.ts';
import type { Destination } from '../plan/ledger.ts';

export interface TrustRun extends Destination<DestinationDisk> {
  places: Places;
  /** The project's folder as the user reached it, when that was through a link. */
  projectAlias?: string;
  /** Whoever trusts all the entries of a file also gets those that this run adds to it. */
  carriesTrust?: boolean;
  units: Wanted[];
  /** What the repository's other units generate. The run does not write it. */
  unasked: Pick<Wanted, 'folder' | 'outputs'>[];
  changes: Change[];
}

/** The folder to trust for the project in `folder`, and one sentence for each thing there that could widen what Codex does. */
export function reviewProject(run: TrustRun, folder: string, project: Project): { trusted: string; risks: string[] } {
  const { root, gitRoot = root } = project;
  if (isWithin(run.places.home, root)) {
    return { trusted: root, risks: [`${root} holds your whole home, and trust would cover all that lies there.`] };
  }
  const own = run.units.filter((unit) => unit.folder === folder);
  const beside = [...run.units, ...run.unasked].filter((unit) => unit.folder !== folder && unit.outputs.length > 0);
  const generated = [...own, ...beside].flatMap((unit) =>
    unit.outputs.map((output) => ({ ...output, path: fromOutside(unit.folder, output.path) })),
  );
  const codex = fromOutside(folder, '.codex');
  const inOwn = risksIn(codex, run, generated);
  if (!gitRootUnlessHome(gitRoot, run.places.home)) return { trusted: root, risks: inOwn };
  const others = codexFolders(run, project).flatMap((other) => (other === codex ? [] : risksIn(other, run, generated)));
  // Trust in the git root, which Codex itself would record, covers every `.codex` in the repository.
  // A package of a converted monorepo needs the outer `.codex` too.
  if (others.length > 0 && root !== gitRoot && beside.length === 0) return { trusted: root, risks: inOwn };
  return { trusted: gitRoot, risks: [...inOwn, ...others] };
}

/** All of the repository's, from the folder of the run. */
function codexFolders({ disk }: TrustRun, project: Project): string[] {
  const { top, files } = repositoryOf(project);
  const folders = files.flatMap((file) => /^(?:.*?\/)??\.codex(?=\/|$)/.exec(file)?.[0] ?? []);
  return unique(['.codex', ...folders]).map((folder) => relativePath(disk.absolute('.'), join(top, folder)));
}

function risksIn(codex: string, { disk, changes }: TrustRun, generated: Output[]): string[] {
  const rules = entriesAt(disk.absolute(`${codex}/rules`)).filter(({ name }) => name.endsWith('.rules'));
  return [`${codex}/config.toml`, ...rules.map(({ name }) => `${codex}/rules/${name}`)].flatMap((path) => {
    const isDeleted = changes.some((change) => change.path === path && change.action === 'delete');
    if (isDeleted || !existsSync(disk.absolute(path))) return [];
    const text = disk.textAfter(path, changes);
    if (text === undefined) return `${path} cannot be read, so what it switches on is unknown.`;
    const ours = generated.filter((output) => output.path === path);
    if (path.endsWith('.toml')) return configRisks(path, text, ours);
    const isOurs = ours.some((output) => output.type === 'file' && contentHash(output.content) === contentHash(text));
    return !isOurs && mayAllow(text) ? `${path} has rules that may let commands run outside the sandbox.` : [];
  });
}

function configRisks(path: string, text: string, outputs: Output[]): string[] {
  const leaves = attempt(() => leavesOf<Json>(parseToml(text)));
  if (!leaves) return [`${path} is not valid TOML, so what it switches on is unknown.`];
  const generated = new Map(
    outputs
      .flatMap((output) => (output.type === 'key' ? leavesOf(asReadBack(output.value), output.key) : []))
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
