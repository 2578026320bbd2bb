// Which of the installed Codex's models could serve Claude's tiers.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sync as spawnSync } from 'cross-spawn';
import { removeQuietly, tomlAt } from '../base/disk.ts';
import { objectAt, objectsIn, parsedJson, textField } from '../base/json.ts';
import type { Places } from '../model/places.ts';
import { type ModelMap, type Tier, TIERS } from '../model/tiers.ts';
import { CODEX_PROGRAM } from './codex-process.ts';

/** The catalog gives no size or price, so this goes by a habit of naming. */
const ENDINGS: Record<Tier, string> = { haiku: '-luna', sonnet: '-sol', opus: '-astra' };

/** Undefined where Codex is missing, or uses another provider, whose models it does not know. */
export function codexModels({ codexHome }: Places): { names: string[]; suggested: ModelMap } | undefined {
  const config = tomlAt(join(codexHome, 'config.toml'));
  const profile = objectAt(config, 'profiles', textField(config, 'profile'));
  if ((profile.model_provider ?? config.model_provider ?? 'openai') !== 'openai') return undefined;

  // Even for this, Codex would make folders in its home.
  const scratch = mkdtempSync(join(tmpdir(), 'cc2codex-models-'));
  const options = {
    env: { ...process.env, CODEX_HOME: scratch },
    encoding: 'utf8',
    maxBuffer: 1 << 26,
    timeout: 10_000,
  } as const;
  const { stdout } = spawnSync(CODEX_PROGRAM, ['debug', 'models', '--bundled'], options);
  removeQuietly(scratch);
  const names = objectsIn(objectAt(parsedJson(stdout ?? '')).models)
    .filter(({ visibility }) => visibility === 'list')
    .sort((a, b) => Number(a.priority) - Number(b.priority))
    .map((model) => textField(model, 'slug'));
  const pairs = TIERS.map((tier) => [tier, names.find((name) => name.endsWith(ENDINGS[tier]))]);
  return names.length > 0 ? { names, suggested: Object.fromEntries(pairs.filter(([, name]) => name)) } : undefined;
}
