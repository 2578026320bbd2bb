// Explains Claude's tools and bundled skills when a hook, the person or a printed file of the setup names one,
// unless the model has been told of it.
import { contentText } from '../../base/json.ts';
import {
  builtInToolsIn,
  bundledSkillsIn,
  glossaryOf,
  spawnChoicesIn,
  unexplained,
} from '../../claude/rules/claude-tools.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation } from '../open/invocation.ts';
import { mentionedSkillFiles } from '../open/skills.ts';
import { heldByModel } from './context.ts';

const SETUP_TEXT = /(?:\.claude|skills|cc2codex\/plugins)\/\S{1,300}\.md\b/;

export function withGlossary(invocation: Invocation, verdict: Verdict): Verdict {
  const { payload, state, all } = invocation;
  const { hook_event_name: event, prompt = '' } = payload;
  const context = verdict.contexts.join('\n');
  // A rejected prompt reaches no model. A Stop hook reaches it by its reason alone.
  if (event === 'UserPromptSubmit' && (verdict.blocks.length > 0 || verdict.halt !== undefined)) return verdict;
  const channel = event.endsWith('Stop') ? 'blocks' : 'contexts';
  const isOwn = (name: string): boolean => mentionedSkillFiles(invocation, `$${name}`).length > 0;
  // A framework keeps its steps in files that the model prints.
  const printed = payload.tool_name === 'Bash' ? contentText(payload.tool_response) : '';
  const ofSetup = SETUP_TEXT.test(contentText(payload.tool_input?.command)) ? printed : '';
  const said = [context, ofSetup, ...verdict.blocks, prompt.replace(/^ *\$/gm, '/')].join('\n');
  const named = [
    ...builtInToolsIn(`${context}\n${ofSetup}`),
    ...spawnChoicesIn(printed),
    ...bundledSkillsIn(said, isOwn),
  ];
  if (named.length === 0 || (channel === 'blocks' && verdict.blocks.length === 0)) return verdict;

  const { agentsMd, injected, typedSkills } = heldByModel(payload.transcript_path);
  // Another entry may be handing these over at this moment.
  const ofTables = all.flatMap(({ instructions = [] }) =>
    instructions.flatMap(({ file, lines = [] }) => (file ? [] : lines)),
  );
  // The transcript lags behind parallel calls, and an ephemeral conversation has none.
  const occasion = `glossary:${payload.agent_id}:${payload.transcript_path ? (payload.turn_id ?? payload.source) : ''}`;
  const due = unexplained(named, [context, ofSetup, agentsMd, injected, typedSkills, ...ofTables].join('\n')).filter(
    ({ name }) => state.claim(`${occasion}:${name}`),
  );
  return { ...verdict, [channel]: [...verdict[channel], ...glossaryOf(due)] };
}
