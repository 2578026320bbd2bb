// Codex's to-do list, the `update_plan` tool, is off unless the config switches it on.
import { isToolEvent } from '../claude/rules/hooks/matchers.ts';
import { valueAt } from '../codex/toml.ts';
import { note, type Note } from '../model/notes/index.ts';
import type { Hook, ScopeSetup } from '../model/setup.ts';
import { unlessChosen, type Context, type Converted } from './converter.ts';
import { singlesOut, TODO_TOOLS } from './hooks/tool-notes.ts';

const KEY = ['tools', 'update_plan', 'enabled'];
const NAMES_A_TOOL = /\b(?:Todo(?:Write|Read)|Task(?:Create|Update|List|Get))\b/;
/** A text written for several agents asks for the list without naming the tool. */
const ASKS_FOR_LIST = /\b[Cc]reate (?:a )?(?:to-?dos\b|to-?do (?:list with|per|for)\b)/;

export function convertTodoList(setup: ScopeSetup, context: Context): Converted {
  return { config: usesTodoList(setup) ? unlessChosen(KEY, true, context) : [] };
}

export function todoListNotes(hook: Hook, { existing }: Context): Note[] {
  return watchesTodoList(hook) && valueAt(existing.config, KEY) === false ? [note('hook-todo-list-off')] : [];
}

function watchesTodoList(hook: Hook): boolean {
  const { event } = hook;
  return event === 'TaskCreated' || event === 'TaskCompleted' || (isToolEvent(event) && singlesOut(hook, TODO_TOOLS));
}

function usesTodoList({ hooks, permissions, instructions, skills, agents, outputStyles }: ScopeSetup): boolean {
  const texts = [
    ...permissions.filter(({ list }) => list !== 'deny').map(({ rule }) => rule),
    ...instructions.map(({ text }) => text),
    ...skills.map(({ body }) => body),
    ...agents.map(({ prompt }) => prompt),
    ...outputStyles.map(({ body }) => body),
    ...skills.map(({ frontmatter }) => JSON.stringify(frontmatter['allowed-tools'] ?? '')),
    ...agents.map(({ frontmatter }) => JSON.stringify(frontmatter.tools ?? '')),
  ];
  return hooks.some(watchesTodoList) || texts.some((text) => NAMES_A_TOOL.test(text) || ASKS_FOR_LIST.test(text));
}
