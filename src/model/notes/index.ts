import { AGENT_NOTES } from './agents.ts';
import { BUNDLE_NOTES } from './bundle.ts';
import type { NoteDefinition } from './definition.ts';
import { GENERAL_NOTES } from './general.ts';
import { HOOK_NOTES } from './hooks.ts';
import { INSTRUCTION_NOTES } from './instructions.ts';
import { LAYOUT_NOTES } from './layouts.ts';
import { LEFTOVER_NOTES } from './leftovers.ts';
import { MANAGED_NOTES } from './managed.ts';
import { MCP_NOTES } from './mcp.ts';
import { PERMISSION_NOTES } from './permissions.ts';
import { PLUGIN_NOTES } from './plugins.ts';
import { SETTING_NOTES } from './settings.ts';
import { SKILL_NOTES } from './skills.ts';
import { SOURCE_NOTES } from './source.ts';

/** Codes are public: a program may rely on one, so none is renamed or given another meaning. */
export const NOTES = {
  ...GENERAL_NOTES,
  ...SOURCE_NOTES,
  ...HOOK_NOTES,
  ...PERMISSION_NOTES,
  ...PLUGIN_NOTES,
  ...INSTRUCTION_NOTES,
  ...SKILL_NOTES,
  ...AGENT_NOTES,
  ...MCP_NOTES,
  ...SETTING_NOTES,
  ...MANAGED_NOTES,
  ...LEFTOVER_NOTES,
  ...LAYOUT_NOTES,
  ...BUNDLE_NOTES,
};

export type NoteCode = keyof typeof NOTES;

export interface Note {
  code: NoteCode;
  /** What is particular to this item, as one line of plain text with no line number. It may hold the user's words. */
  detail?: string;
  /** Text to paste or run, which completes the code's fix. */
  snippet?: string;
}

export function note(code: NoteCode, detail?: string, snippet?: string): Note {
  return { code, detail, snippet };
}

export function definitionOf(code: NoteCode): NoteDefinition {
  return NOTES[code];
}
