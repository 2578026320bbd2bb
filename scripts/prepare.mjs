// Installs what the build needs and builds. npm runs it on install and pack. `--tools` adds the two real CLIs.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { installPackages, ROOT } from './packages.mjs';

installPackages(ROOT, ['--ignore-scripts']);
if (process.argv.includes('--tools')) installPackages(join(ROOT, 'test/tools'));
await import('./build.mjs');
freeGlobalSlot();

/**
 * `npm i -g git+…` first links its temporary clone into the global folder, then unpacks the package through that link
 * and deletes the clone. With an empty folder in the link's place, the package stays.
 * @returns {void}
 */
function freeGlobalSlot() {
  const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isInner } = process.env;
  if (isGlobal !== 'true' || !prefix || isInner || !basename(ROOT).startsWith('git-clone')) return;
  const slot = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'cc2codex');
  if (!existsSync(slot) || !lstatSync(slot).isSymbolicLink() || realpathSync(slot) !== realpathSync(ROOT)) return;
  unlinkSync(slot);
  mkdirSync(slot);
}
