// What `apply` remembers. One row gives an option its flag, its help, its place in the options file and its type.
import * as z from 'zod/mini';
import { UserError } from '../base/errors.ts';
import type { PluginOrigin } from './added-plugins.ts';
import { isReportPath, SCOPES, type Scope } from './layout.ts';
import type { ScopeSetup } from './setup.ts';
import { type ModelMap, type Tier, TIERS } from './tiers.ts';

/** No space or quote, so a name is safe in a sentence for the model and in a command to paste. */
const MODEL_NAME = /^\w[\w.:/@+-]*$/;

/** What a flag hands over, by what it takes. A switch is false for `--no-NAME`. */
interface Given {
  nothing: boolean;
  value: string;
  values: string[];
}

type Flag<Value> = {
  [Takes in keyof Given]: {
    name: string;
    takes: Takes;
    describe: string;
    /**
     * The value to keep for one scope, or undefined to forget it. It may throw a `UserError`.
     * `isNamed` is true for the scope that `--scope` names.
     * Absent where the value bears on what is read, so that it is settled before that.
     */
    remember?(given: Given[Takes], stored: Value | undefined, setup: ScopeSetup, isNamed: boolean): Value | undefined;
  };
}[keyof Given];

interface OptionRow<Value = unknown> {
  /** Made only where there is an options file. Its error text follows the option's name, as in "must be true or false". */
  schema: () => z.ZodMiniType<Value>;
  /** The scopes whose options file may hold it. Whatever grants something is never the project's. */
  scopes: readonly Scope[];
  flag?: Flag<Value>;
}

export const REPORT_PATH_RULE = 'must be a `.md` file inside the project that neither tool reads as instructions';

const MODELS_RULE = 'must map haiku, sonnet or opus to the name of a Codex model';
const MARKS_RULE = 'must map ids of hooks to texts';
const yesOrNo = (): z.ZodMiniType<boolean> => z.boolean('must be true or false');
const names = (pattern: RegExp, error: string): z.ZodMiniType<string[]> =>
  z.array(z.string(error).check(z.regex(pattern, error)), error);

const GRANT_RULE = 'must be a list of objects with a "rule", and perhaps a "skill"';
const grantedRule = (): z.ZodMiniType<GrantedRule> =>
  z.object({ rule: z.string(GRANT_RULE), skill: z.optional(z.string(GRANT_RULE)) }, GRANT_RULE);
/** An allow rule, or one of the `allowed-tools` of `skill`, as it was when the person granted it. */
export interface GrantedRule {
  rule: string;
  skill?: string;
}

const ORIGINS_RULE = 'must map names of plugins to objects with a "source", and perhaps a "ref" and a "commit"';
function pluginOrigin(): z.ZodMiniType<PluginOrigin> {
  const text = z.string(ORIGINS_RULE);
  return z.strictObject({ source: text, ref: z.optional(text), commit: z.optional(text) }, ORIGINS_RULE);
}

function option<Value, const Row extends OptionRow<Value>>(row: Row & OptionRow<Value>): Row {
  return row;
}

/** In the order in which the options file lists them. */
export const OPTIONS = {
  exclude: option({
    schema: () => names(/./, 'must be a list of id patterns'),
    scopes: SCOPES,
    flag: { name: 'exclude', takes: 'values', describe: 'Leave out the items whose id matches this glob' },
  }),
  /** Which hook each id in `exclude` meant, so that no other hook is left out in its place. */
  excludedHooks: option({
    schema: () => z.record(z.string(), z.string(MARKS_RULE), MARKS_RULE),
    scopes: SCOPES,
  }),
  plugins: option({
    schema: () => names(/^(?!\.\.?$)[^/\\]+$/, 'must be a list of folder names in .codex/cc2codex/plugins'),
    scopes: SCOPES,
    flag: {
      name: 'plugin',
      takes: 'values',
      describe: 'Copy this plugin, by name or folder, into the project or --scope user',
    },
  }),
  /** Where each of `plugins` came from. */
  pluginSources: option({
    schema: () => z.record(z.string(), pluginOrigin(), ORIGINS_RULE),
    scopes: SCOPES,
  }),
  report: option({
    schema: () => z.string(REPORT_PATH_RULE).check(z.refine(isReportPath, REPORT_PATH_RULE)),
    scopes: ['project'],
    flag: { name: 'report', takes: 'value', describe: 'Write the project report to this Markdown file' },
  }),
  models: option({
    schema: () =>
      z.partialRecord(z.enum(TIERS), z.string(MODELS_RULE).check(z.regex(MODEL_NAME, MODELS_RULE)), MODELS_RULE),
    scopes: SCOPES,
    flag: {
      name: 'model',
      takes: 'values',
      describe: 'TIER=NAME: run agents that ask for haiku, sonnet or opus on this Codex model',
      remember: (
        given: string[],
        stored: ModelMap | undefined,
        { agents, skills, hooks }: ScopeSetup,
        isNamed: boolean,
      ) => {
        const models = withModelFlags(given, stored);
        return stored || isNamed || agents.length + skills.length + hooks.length > 0 ? models : undefined;
      },
    },
  }),
  granted: option({
    schema: () => z.array(grantedRule(), GRANT_RULE),
    scopes: ['user', 'local'],
    flag: {
      name: 'grant',
      takes: 'nothing',
      describe: "Let today's allow rules and allowed-tools answer Codex's approval questions, for you alone",
    },
  }),
  private: option({
    schema: yesOrNo,
    scopes: ['local'],
    flag: { name: 'private', takes: 'nothing', describe: 'Convert the project for you alone; git status stays clean' },
  }),
  linkSkills: option({
    schema: yesOrNo,
    scopes: SCOPES,
    flag: {
      name: 'link-skills',
      takes: 'nothing',
      describe: 'Link skills and their files instead of copying them',
      remember: (isOn: boolean, stored: boolean | undefined, { skills }: ScopeSetup) =>
        (isOn && (stored ?? skills.length > 0)) || undefined,
    },
  }),
  /** Somebody's Claude reads `AGENTS.md` beside `CLAUDE.md`, so it must get no block. */
  injectInstructions: option({ schema: yesOrNo, scopes: ['project'] }),
};

type Rows = typeof OPTIONS;

/** One scope's options. */
export type Options = { [Name in keyof Rows]?: z.infer<ReturnType<Rows[Name]['schema']>> };

export type Exclusions = Pick<Options, 'exclude' | 'excludedHooks'>;

type FlagOf<Row> = Row extends { flag: { name: string; takes: keyof Given } } ? Row['flag'] : never;

/** The options' flags on one command line. */
export type OptionFlags = { [One in FlagOf<Rows[keyof Rows]> as One['name']]?: Given[One['takes']] };

export const OPTION_ROWS = Object.entries(OPTIONS) as [keyof Options, OptionRow][];

/** The options that a command line names, each with what its flag was given. */
export function givenOptions(
  flags: OptionFlags,
): { name: keyof Options; scopes: readonly Scope[]; flag: Flag<unknown>; given: Given[keyof Given] }[] {
  return OPTION_ROWS.flatMap(([name, { scopes, flag }]) => {
    const given = flag && flags[flag.name as keyof OptionFlags];
    return flag && given !== undefined ? [{ name, scopes, flag, given }] : [];
  });
}

/** One scope's stored options, with this run's flags. */
export function withFlags(stored: Options, flags: OptionFlags & { scope?: string }, setup: ScopeSetup): Options {
  const isNamed = flags.scope === setup.scope;
  const changed = givenOptions(flags).flatMap(({ name, scopes, flag, given }) =>
    flag.remember && scopes.includes(setup.scope)
      ? [[name, flag.remember(given as never, stored[name], setup, isNamed)]]
      : [],
  );
  return { ...stored, ...Object.fromEntries(changed) };
}

/** Applies each `TIER=NAME`. With no name, the tier is forgotten. */
export function withModelFlags(flags: string[], stored: ModelMap = {}): ModelMap | undefined {
  const given = new Map(flags.map(parseModelFlag));
  const pairs = TIERS.map((tier) => [tier, given.get(tier) ?? stored[tier]]).filter(([, name]) => name);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function parseModelFlag(flag: string): [Tier, string] {
  const [, word, name = ''] = /^(\w+)=(.*)$/s.exec(flag) ?? [];
  const tier = TIERS.find((one) => one === word?.toLowerCase());
  if (tier && (name === '' || MODEL_NAME.test(name))) return [tier, name];
  throw new UserError(
    `--model ${flag}: give haiku, sonnet or opus, then "=", then the name of a Codex model.`,
    'For example: --model haiku=gpt-6-luna. `codex debug models` lists the names.',
  );
}
