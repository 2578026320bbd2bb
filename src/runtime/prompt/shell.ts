// Runs a command's inline shell.
import { delimiter } from 'node:path';
import { parseShell, programOf, unwrapped } from '../../semantics/shell/index.ts';
import type { BoundCommand } from '../../semantics/template-shell.ts';
import { fillVariables } from '../../semantics/template.ts';
import { sessionEnvironment } from '../environment.ts';
import { inlineShellRefusal } from '../guards/index.ts';
import type { Invocation } from '../invocation.ts';
import { isPluginEnabled } from '../plugins/index.ts';
import { runProcess, type Environment } from '../process.ts';

interface ShellWork {
  commands: BoundCommand[];
  /** Why a hook skips the command at the same index. */
  skips: (string | null)[];
  allowedTools: string[];
  variables: Map<string, string>;
  cwd: string;
}

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT = 30_000;
/** For these, exit 1 is an answer and no failure. */
const ANSWERING = /^(?:[ef]?grep|rg|find|diff|test|\[|git (?:diff|grep))(?: |$)/;

/** One text for each command, or why the whole prompt is dropped. All are checked before the first runs. */
export async function runInlineShell(invocation: Invocation, work: ShellWork): Promise<string[] | { failure: string }> {
  const { commands, skips, cwd } = work;
  const allowedTools = work.allowedTools.map((rule) => fillVariables(rule, (name) => work.variables.get(name)));
  for (const { shown, wouldEvaluateArguments } of commands.filter((_, index) => !skips[index])) {
    const cause = wouldEvaluateArguments
      ? 'It would read your arguments as code. Use only letters, digits and simple punctuation in them.'
      : inlineShellRefusal(invocation, { command: shown, cwd, allowedTools });
    if (cause !== undefined) return { failure: `\`${shown}\` was not run. ${cause}` };
  }

  const env = environmentOf(invocation);
  const results: string[] = [];
  for (const [index, { script, parameters, shown }] of commands.entries()) {
    if (skips[index]) {
      results.push(`A hook skipped \`${shown}\`, so do not run it: ${skips[index]}`);
      continue;
    }
    const args = ['-c', `exec 2>&1; ${script}`, 'bash', ...parameters];
    const { code, stdout, stderr, failure } = await runProcess({ file: 'bash', args, cwd, env, timeoutMs: TIMEOUT_MS });
    const output = shortened((stdout + stderr).trim());
    if (code !== 0 && !(code === 1 && isAnswering(shown))) {
      return { failure: `\`${shown}\` ${failure ?? `exited with ${code}`}.\n${output}`.trim() };
    }
    results.push(output === '' ? `\`${shown}\` printed nothing.` : `\`${shown}\` printed:\n${output}`);
  }
  return results;
}

function environmentOf(invocation: Invocation): Environment {
  const env = sessionEnvironment(invocation);
  const programs = invocation.own.flatMap((table) =>
    (table.plugins ?? [])
      .filter(({ name }) => isPluginEnabled(invocation, table, name))
      .map(({ root }) => `${invocation.resolve(root)}/bin`),
  );
  return { ...env, PATH: [env.PATH, ...programs].join(delimiter) };
}

function isAnswering(command: string): boolean {
  const words = unwrapped(parseShell(command).commands.at(-1)?.words ?? []);
  return ANSWERING.test(`${programOf(words)} ${words[1]?.value ?? ''}`);
}

function shortened(output: string): string {
  return output.length <= MAX_OUTPUT ? output : `${output.slice(0, MAX_OUTPUT)}\n[The rest of the output is left out.]`;
}
