// The paragraph that tells the model what Claude's tool names mean here. It is said once for all scopes in force.
import type { ScopeSetup } from '../model/setup.ts';
import { claudeToolsIn, glossaryOf, unexplained } from '../claude/rules/claude-tools.ts';
import { setupsFor, type Context } from './converter.ts';

/** The paragraph for the tools that this scope's instructions name, and that no scope in force with it explains. */
export function instructionGlossary(setup: ScopeSetup, context: Context, guidance: string[]): string[] {
  const others = setupsFor(setup, context).filter((other) => other !== setup);
  return glossaryOf(unexplained(claudeToolsIn([instructionText(setup), ...guidance].join('\n')), glossaryFor(others)));
}

/** What the instructions of these scopes explain, to the model and to each of its subagents. */
export function glossaryFor(setups: ScopeSetup[]): string {
  return glossaryOf(claudeToolsIn(setups.map(instructionText).join('\n'))).join('');
}

function instructionText({ instructions }: ScopeSetup): string {
  return instructions.map(({ text }) => text).join('\n');
}
