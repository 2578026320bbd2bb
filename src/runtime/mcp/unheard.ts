// Codex starts the ask relay whether or not its hook entries are trusted. Ungreeted, it has no address at which the
// runtime could dismiss it, and `codex exec` would wait two seconds for it. So it must see that by itself.
import { dirname, isAbsolute, join } from 'node:path';
import { findCheckout, inMainCheckout } from '../../base/checkout.ts';
import { jsonAt, realPathOf, textAt, tomlAt } from '../../base/disk.ts';
import { objectAt, objectsIn } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { ASK_SERVER, isOneTurn } from '../../model/protocol.ts';

const RECORD = /^(.*):(\w+):(\d+):\d+$/s;

/** Whether this is a Codex of one turn in which no entry will call the relay. False in any doubt, and off Linux. */
export function isNeverCalled(codexHome: string): boolean {
  const options = textAt(`/proc/${process.ppid}/cmdline`)?.split('\0') ?? [];
  if (!isOneTurn(options.slice(1)) || options.some((word) => /bypass-hook-trust|hooks\.state/.test(word))) return false;
  const here = [process.cwd(), inMainCheckout(process.cwd(), findCheckout(process.cwd()))];
  const isLoaded = (folder: string): boolean =>
    folder === realPathOf(codexHome) || here.some((one) => isWithin(one, dirname(folder)));
  const records = objectAt(objectAt(tomlAt(join(codexHome, 'config.toml')), 'hooks'), 'state');
  return !Object.keys(records).some((key) => {
    const [, file = '', event = '', group] = RECORD.exec(key) ?? [];
    // A plugin's record names no file.
    return !isAbsolute(file) || (isLoaded(realPathOf(dirname(file))) && callsRelay(file, event, Number(group)));
  });
}

/** A record spells its event in snake case. */
function callsRelay(file: string, event: string, group: number): boolean {
  const name = event.replace(/(?:^|_)(.)/g, (_whole, letter: string) => letter.toUpperCase());
  const groups = objectsIn(objectAt(objectAt(jsonAt(file)), 'hooks')[name]);
  return objectsIn(groups[group]?.hooks).some(({ server }) => server === ASK_SERVER);
}
