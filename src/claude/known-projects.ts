// The folders in which Claude Code has been started, from `.claude.json`.
import { isAbsolute } from 'node:path';
import { realPathOf, statOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { objectAt, pairsOf } from '../base/json.ts';
import type { Places } from '../model/places.ts';
import { readState } from './parts/servers.ts';
import { Reading } from './source/reading.ts';

interface KnownFolder {
  /** With links resolved. */
  folder: string;
  /** The person has said yes to Claude's question about this very folder. */
  isTrusted: boolean;
}

/** Those that still exist. */
export function knownFolders(places: Places): KnownFolder[] {
  const reading = new Reading({ ...places, project: undefined }, ['user']);
  const { user } = readState(reading);
  const [broken] = user ? [] : reading.setup.user.unloaded;
  if (broken) {
    const cause = `${broken.source.path}:${broken.source.line ?? 1}: ${broken.notes[0]?.detail}`;
    throw new UserError(
      cause,
      'That file lists your projects. Mend it, or run the command in each without --all-projects.',
    );
  }
  return pairsOf(user?.value.projects)
    .filter(([folder]) => isAbsolute(folder) && statOf(folder)?.isDirectory())
    .map(([folder, state]) => ({
      folder: realPathOf(folder),
      isTrusted: objectAt(state).hasTrustDialogAccepted === true,
    }));
}
