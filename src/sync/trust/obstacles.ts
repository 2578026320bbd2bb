// What keeps Codex from running hook entries, whatever is trusted.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { sync as spawnSync } from 'cross-spawn';
import { bareRepositoryAround } from '../../base/checkout.ts';
import { askCodexVersion } from '../../base/codex-version.ts';
import { applying, unique } from '../../base/collections.ts';
import { tomlAt, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { foldersUp } from '../../base/paths.ts';
import { parseConfig } from '../../codex/toml.ts';
import { hooksSwitchedOff } from '../../codex/trust.ts';
import { SCOPES } from '../../model/layout.ts';
import { isNeededEntry, roleOf } from '../../model/output.ts';
import { codexSystemFolder, type Places, type Project } from '../../model/places.ts';
import type { HookObstacle, Wanted } from '../../model/plan.ts';
import { servesWorktree } from '../../model/table/table.ts';
import { isCodexTooOld, UPGRADE_CODEX } from '../../model/version.ts';
import { asText } from '../plan/content.ts';

const SYSTEM_FOLDER = codexSystemFolder(process.platform, process.env);
const ASK_ADMINISTRATOR = 'Ask whoever manages this machine to allow hooks.';

/** `system` holds the machine's own config. */
export function hookObstacles(places: Places, system: string = SYSTEM_FOLDER): HookObstacle[] {
  return applying(managedOnly(system), featureOff(places, system), places.project && bareLayout(places.project));
}

let oldCodexes: HookObstacle[] | undefined;

/** This starts Codex, once for a run, so it is asked only with `--trust`. */
export function tooOldCodex(): HookObstacle[] {
  return (oldCodexes ??= unique(['codex', process.env.CODEX_BIN || 'codex']).flatMap((program): HookObstacle[] => {
    // Windows looks in the working folder first, and nothing of the project may run.
    const { version } = askCodexVersion(spawnSync, program, homedir());
    if (version === undefined || !isCodexTooOld(version)) return [];
    const cause = `\`${program}\` is Codex ${version}, which is too old for this output. It may skip the hooks that guard tool calls, without a word.`;
    return [{ code: 'codex-too-old', scopes: [...SCOPES], cause, fix: UPGRADE_CODEX }];
  }));
}

/** Those that stop an entry of this run. */
export function obstaclesTo(wanted: Wanted[], places: Places): HookObstacle[] {
  const withEntries = wanted.filter(({ outputs }) => outputs.some(isNeededEntry));
  if (withEntries.length === 0) return [];
  const found = hookObstacles(places).filter(({ scopes }) => withEntries.some(({ scope }) => scopes.includes(scope)));
  const shared = withEntries.find(({ scope }) => scope === 'project');
  const main = places.project?.mainCheckout;
  return found.length === 0 && shared && main !== undefined ? otherTable(shared, main) : found;
}

/** A main checkout with no table at all is the business of `--trust`, which withholds trust for it. */
function otherTable({ outputs }: Wanted, mainCheckout: string): HookObstacle[] {
  const ours = outputs.find((output) => roleOf(output) === 'table');
  const theirs = ours && textAt(join(mainCheckout, ours.path));
  if (ours?.type !== 'file' || theirs === undefined || servesWorktree(theirs, asText(ours.content))) return [];
  const cause = `Codex takes a worktree's hooks from the main checkout, ${mainCheckout}, whose table has other plugins, agents or skills than this one.`;
  const fix = 'Commit the output, and merge it into the branch of the main checkout.';
  return [{ code: 'worktree-hooks', scopes: ['project'], cause, fix }];
}

function managedOnly(system: string): HookObstacle | undefined {
  const path = join(system, 'requirements.toml');
  if (tomlAt(path).allow_managed_hooks_only !== true) return undefined;
  const cause = `${path} sets \`allow_managed_hooks_only\`, so Codex runs no other hook, and no guard holds.`;
  return { code: 'hooks-off', scopes: [...SCOPES], cause, fix: ASK_ADMINISTRATOR };
}

function featureOff({ project, codexHome }: Places, system: string): HookObstacle | undefined {
  const folders = project ? foldersUp(project.root, project.gitRoot ?? project.root) : [];
  const editable = [...folders.map((folder) => join(folder, '.codex')), codexHome];
  const layers = [
    { path: join(system, 'requirements.toml'), fix: ASK_ADMINISTRATOR },
    { path: join(system, 'managed_config.toml'), fix: ASK_ADMINISTRATOR },
    ...editable.map((folder) => ({ path: join(folder, 'config.toml'), fix: 'Remove that line, or set it to `true`.' })),
    { path: join(system, 'config.toml'), fix: 'Run `codex features enable hooks`.' },
  ];
  const off = hooksSwitchedOff(
    layers.map((layer) => ({ ...layer, config: attempt(() => parseConfig(textAt(layer.path) ?? '')) ?? {} })),
  );
  if (!off) return undefined;
  const cause = `${off.layer.path} sets \`${off.key} = false\`, so Codex runs no hook, and no guard holds.`;
  return { code: 'hooks-off', scopes: [...SCOPES], cause, fix: off.layer.fix };
}

function bareLayout({ gitRoot, needsStandIn }: Project): HookObstacle | undefined {
  const folder = gitRoot && bareRepositoryAround(gitRoot);
  if (!folder || needsStandIn) return undefined;
  return {
    code: 'bare-repository',
    scopes: ['project'],
    cause: `This is a worktree of a bare repository. Codex looks for its hooks in ${folder}, where nothing is checked out, so the project's hooks and guards do not run.`,
    fix: 'Run `cc2codex apply --private --trust`, which runs them from your home.',
  };
}
