import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './binaries.mjs';
import { project } from './project.ts';
import { withEntries } from './runtime.ts';

export const STORED = join(ROOT, 'test/stored');
export const TABLES = ['.codex/cc2codex/table.json', '~/.codex/cc2codex/table.json'];

/** A home and its project as that release left them, with `files` added, and all committed. */
export function restored(release, files = {}) {
  const box = project();
  cpSync(join(STORED, release), box.home, { recursive: true });
  for (const path of ['~/.codex/config.toml', '~/.codex/cc2codex/sources.json', ...TABLES].filter(box.exists)) {
    box.write({ [path]: box.text(path).replaceAll('@HOME@', box.home) });
  }
  box.write(files);
  box.commit();
  return withEntries(box);
}
