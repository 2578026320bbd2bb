import { itemOf } from '../../model/item.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import { idMatcher } from '../../claude/rules/item-ids.ts';
import type { Context, Converted } from '../converter.ts';
import { noteOnly, type Conversion } from './conversion.ts';
import { filterHints } from './env-filter.ts';
import { SETTING_ROWS } from './rows.ts';
import { convertStyles } from './voice.ts';

/** Keys whose lists and maps add up over several files. Of any other, the strongest file's value counts. */
const MERGED =
  /^(enabled|disabled|denied|allowed|extra|plugin|skillOverrides|claudeMdExcludes|http|sandbox|syncClaude|permissions\.(add|denyInstead))/;

export function convertSettings(setup: ScopeSetup, context: Context): Converted {
  const rows = SETTING_ROWS.map(({ keys, convert }) => ({ matches: idMatcher(keys), convert }));
  const strongest = new Map(setup.settings.map((setting) => [setting.key.join('.'), setting]));
  const convert = (setting: Setting): Conversion => {
    const key = setting.key.join('.');
    if (strongest.get(key) !== setting && !MERGED.test(key)) return noteOnly('setting-overridden');
    return rows.find(({ matches }) => matches(key))?.convert(setting, setup, context) ?? noteOnly('setting-unknown');
  };
  const converted = setup.settings.map((setting) => ({ setting, ...convert(setting) }));
  const styles = convertStyles(setup, context);
  return {
    items: [...converted.map(({ setting, result }) => itemOf(setting, result)), ...styles.items],
    config: converted.flatMap(({ config = [] }) => config),
    hints: filterHints(context),
    guidance: [...converted, styles].flatMap(({ guidance = [] }) => guidance),
  };
}
