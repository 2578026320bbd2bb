import type { JsonObject } from '../base/json.ts';
import { valueAt } from './toml.ts';

/** The feature's name, then its older one. The first wins in whichever layer it stands. */
const FEATURE_NAMES = ['hooks', 'codex_hooks'];

/** The layer and key that switch Codex's hooks off, if any does. `layers` are strongest first. */
export function hooksSwitchedOff<Layer extends { config: JsonObject }>(
  layers: Layer[],
): { layer: Layer; key: string } | undefined {
  const [deciding] = FEATURE_NAMES.flatMap((name) =>
    layers.map((layer) => ({ layer, key: `features.${name}`, value: valueAt(layer.config, ['features', name]) })),
  ).filter(({ value }) => typeof value === 'boolean');
  return deciding?.value === false ? deciding : undefined;
}
