import type { Invocation } from '../invocation.ts';

/** What a typed `$name` adds to the turn, or why the prompt is dropped. */
export interface Expansion {
  context: string[];
  block?: string;
}

/** For UserPromptSubmit, after this entry's UserPromptSubmit hooks have let the prompt through. */
export async function expandPrompt(_invocation: Invocation): Promise<Expansion> {
  return { context: [] };
}
