// Which Codex model stands for one of Claude's. Only `--model` says so, since a name that Codex lacks breaks the agent.
// The runtime sets it as the agent is spawned: a model in the role would overrule the spawn's, and in Claude it is the
// other way round.
import { sortedBy } from '../../base/collections.ts';
import { isOfferedToSpawns } from '../../codex/agents.ts';
import type { ConvertedScope } from '../../model/converted.ts';
import { type Item, withNotes } from '../../model/item.ts';
import { type Note, note } from '../../model/notes/index.ts';
import type { Hint } from '../../model/plan.ts';
import { type ModelMap, type Tier, tierOf, TIERS } from '../../model/tiers.ts';
import { type Context, type Converted, scopesAlongside } from '../converter.ts';

/** What the report offers. They are never written unasked. */
const SUGGESTED: Record<Tier, string> = { haiku: 'gpt-6-luna', sonnet: 'gpt-6.2-sol', opus: 'gpt-6.3-astra' };

/** Codex lists its own models, and tells the model to set none. */
const PASS_THE_TIER =
  'Where your instructions choose `haiku`, `sonnet` or `opus` for a subagent, give that word as `model` of `spawn_agent`.';

export function convertModelMap({ options }: Context): Converted {
  // In the options file's order, or the next run would write the table again.
  const pairs = sortedBy(Object.entries(options.models ?? {}), ([tier]) => tier).filter(([, name]) =>
    isOfferedToSpawns(name),
  );
  if (pairs.length === 0) return {};
  return {
    table: { models: Object.fromEntries(pairs), instructions: [{ lines: [PASS_THE_TIER] }] },
    events: ['SessionStart', 'SubagentStart', 'PostCompact', 'PreToolUse'],
  };
}

export function mappedModel(claudeModel: string, context: Context): string | undefined {
  const tier = tierOf(claudeModel);
  return tier && (context.options.models?.[tier] ?? mapOfScopes(scopesAlongside(context))[tier]);
}

/** Of two, the later one counts. */
function mapOfScopes(scopes: ConvertedScope[]): ModelMap {
  return Object.fromEntries(scopes.flatMap(({ table }) => Object.entries(table.models ?? {})));
}

export function unmappedNote(claudeModel: string, context: Context): Note | false {
  const isServed = claudeModel === 'inherit' || mappedModel(claudeModel, context) !== undefined;
  return !isServed && note('agent-model', claudeModel, commandFor([claudeModel]));
}

/** An item of the project as this person has it, whose own map the committed report cannot know. */
export function withOwnModels(item: Item, personal: ConvertedScope[]): Item {
  const tier = tierOf(unmappedModelsOf(item).join());
  if (item.scope !== 'project' || !tier || !mapOfScopes(personal)[tier]) return item;
  const notes = item.notes.filter(({ code }) => code !== 'agent-model');
  return withNotes({ ...item, outcome: 'wrapped', notes }, []);
}

/** One command for all the models that these items ask for in vain. */
export function modelHints(items: Item[]): Hint[] {
  const snippet = commandFor(items.flatMap(unmappedModelsOf));
  const message = "Agents that ask for one of Claude's models run on their parent's.";
  const fix = 'To give each tier a Codex model of your choice (with `--scope user`, for you alone):';
  return snippet ? [{ message, fix, snippet }] : [];
}

function unmappedModelsOf({ notes }: Item): string[] {
  return notes.flatMap(({ code, detail = '' }) => (code === 'agent-model' ? detail : []));
}

function commandFor(claudeModels: string[]): string | undefined {
  const tiers = TIERS.filter((tier) => claudeModels.map(tierOf).includes(tier));
  // The choices add up, and one line for all would not fit a terminal.
  return tiers.map((tier) => `cc2codex apply --model ${tier}=${SUGGESTED[tier]}`).join('\n') || undefined;
}
