// Committed config that switches Codex's hooks off, for every teammate.
import { join } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { parseToml } from '../../codex/toml.ts';
import { hooksSwitchedOff } from '../../codex/trust.ts';
import { layoutOf } from '../../model/layout.ts';
import { foldersAbove } from '../../model/output.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Project } from '../../model/places.ts';

interface HookSwitch {
  path: string;
  key: string;
}

const CONFIG = layoutOf('project').config;

/** What has the hooks off for a Codex that starts in `folder`. Paths are from the folder that `read` starts at. */
export function hookSwitchAt(folder: string, read: (path: string) => string | undefined): HookSwitch | undefined {
  const layers = [folder, ...foldersAbove(folder), '.'].map((one) => {
    const path = fromOutside(one, CONFIG);
    return { path, config: attempt(() => parseToml(read(path) ?? '')) ?? {} };
  });
  const off = hooksSwitchedOff(layers);
  return off && { path: off.layer.path, key: off.key };
}

/** Those that hold at the project's root, or in a folder below it. Paths are from that root. */
export function committedHookSwitches(project: Project): HookSwitch[] {
  const { top, files } = repositoryOf(project);
  const configs = new Set(files.filter((path) => `/${path}`.endsWith(`/${CONFIG}`)));
  const below = [...configs].map((path) => join(top, path, '../..')).filter((folder) => isWithin(folder, project.root));
  const read = (path: string): string | undefined => (configs.has(path) ? textAt(join(top, path)) : undefined);
  const found = [project.root, ...below].flatMap((folder) => hookSwitchAt(relativePath(top, folder), read) ?? []);
  return uniqueBy(found, ({ path }) => path).map(({ path, key }) => ({
    path: relativePath(project.root, join(top, path)),
    key,
  }));
}
