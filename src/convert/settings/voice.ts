// Settings that shape what the model writes. Codex has no key for them, so the model is told.
import { isJsonObject } from '../../base/json.ts';
import type { Values } from '../../model/converted.ts';
import { itemOf, type Item } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { settingValue, type OutputStyle, type ScopeSetup, type Setting } from '../../model/setup.ts';
import { setupsFor, type Context } from '../converter.ts';
import { guidanceResult } from '../instructions/index.ts';
import { asGuidance, noteOnly, withReach, type ConvertedSetting } from './conversion.ts';

/** Claude's built-in styles have no file, so each gets a sentence in its spirit. */
const BUILT_IN_STYLES = new Map([
  ['concise', 'keep replies short: give the result first, and leave out preamble and narration.'],
  ['explanatory', 'explain the reasons for your choices and the patterns of the codebase as you work.'],
  ['learning', 'teach as you work: explain your choices, and ask the user to write small, telling parts of the code.'],
  ['proactive', 'act on reasonable assumptions for routine decisions, and do not stop to ask about them.'],
]);

export function convertLanguage({ value }: Setting, setup: ScopeSetup, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || !value.trim()) return noteOnly('setting-no-effect');
  return asGuidance(withReach(context, `always respond in ${value.trim()}.`), setup, context);
}

export function convertAttribution({ key, value }: Setting, setup: ScopeSetup, context: Context): ConvertedSetting {
  if (key[0] === 'includeCoAuthoredBy' && settingValue(setup, 'attribution') !== undefined)
    return noteOnly('setting-overridden');
  const texts = isJsonObject(value) ? value : { commit: value ? null : '', pr: value ? null : '' };
  const paragraphs = [
    attributionOf(texts.commit, 'commit message', context),
    attributionOf(texts.pr, 'pull request description', context),
  ].filter((paragraph) => paragraph !== undefined);
  return paragraphs.length > 0 ? asGuidance(paragraphs.join('\n\n'), setup, context) : noteOnly('setting-claude-only');
}

function attributionOf(text: unknown, place: string, context: Context): string | undefined {
  if (typeof text !== 'string') return undefined;
  const sentence = text.trim()
    ? `end each ${place} with:\n\n${text}`
    : `put no AI attribution or co-author line in a ${place}.`;
  return withReach(context, sentence);
}

export function convertStyleChoice({ value }: Setting, setup: ScopeSetup, context: Context): ConvertedSetting {
  if (typeof value !== 'string' || value.toLowerCase() === 'default') return noteOnly('setting-no-effect');
  if (forcedStyle(setup)) return noteOnly('setting-overridden');
  const style = styleIn(setupsFor(setup, context), setup);
  const builtIn = BUILT_IN_STYLES.get(value.toLowerCase());
  if (style) return asGuidance(styleParagraph(style, context), setup, context);
  if (!builtIn) return noteOnly('setting-style-missing', value);
  const { result, guidance } = asGuidance(withReach(context, builtIn), setup, context);
  return { result: { ...result, notes: [note('setting-style-built-in')] }, guidance };
}

/** The files of `output-styles/`. The chosen one's text goes out with the setting that names it. */
export function convertStyles(setup: ScopeSetup, context: Context): Pick<Values, 'items' | 'guidance'> {
  const forced = forcedStyle(setup);
  const active = forced ?? styleIn(setupsFor(setup, context), setup);
  const itemFor = (style: OutputStyle): Item => {
    if (style !== active) return itemOf(style, noteOnly('setting-style-unused').result);
    const notes = style.frontmatter['keep-coding-instructions'] === true ? [] : [note('setting-style-adds')];
    return itemOf(style, { ...guidanceResult(setup, context), notes });
  };
  const unsaid = forced ?? styleAcrossScopes(setup, context);
  return { items: setup.outputStyles.map(itemFor), guidance: unsaid ? [styleParagraph(unsaid, context)] : [] };
}

/** The style that the project or the home selects but does not hold. Only local scope sees both sides. */
function styleAcrossScopes(local: ScopeSetup, context: Context): OutputStyle | undefined {
  const setups = setupsFor(local, context);
  const chooser = setups.findLast((setup) => settingValue(setup, 'outputStyle') !== undefined);
  if (!chooser || chooser === local || setups.some(forcedStyle) || styleIn([chooser], chooser)) return undefined;
  return styleIn(setups, chooser);
}

function forcedStyle({ outputStyles }: ScopeSetup): OutputStyle | undefined {
  return outputStyles.find(({ plugin, frontmatter }) => plugin && frontmatter['force-for-plugin'] === true);
}

/** The style of the strongest of `setups` that has the name which `chooser` selects. */
function styleIn(setups: ScopeSetup[], chooser: ScopeSetup): OutputStyle | undefined {
  const chosen = settingValue(chooser, 'outputStyle');
  return setups.flatMap(({ outputStyles }) => outputStyles).findLast(({ name }) => name === chosen);
}

function styleParagraph({ body }: OutputStyle, context: Context): string {
  return withReach(context, `write in this style:\n\n${body.trim()}`);
}
