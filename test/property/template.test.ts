import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  bindCommand,
  splitWords,
  argumentPlaceholders,
  placeholderSpellings,
} from '../../src/claude/rules/template.ts';
import { roleInstructions, roleFile } from '../../src/codex/agents.ts';
import { skillFile, typeableName } from '../../src/codex/skills.ts';
import { textOf } from '../support/arbitraries.ts';
import fc from 'fast-check';

const TRICKY = ["'", '"', '`', '\\', ' ', '\n', ';', '$(echo x)', '$1', '*', '#', '(', ')', 'END', 'é', '!', '${', '}'];
const bind = (command, typed) => bindCommand(command, { typed, argumentNames: [], variables: new Map() });

test('typed text reaches a command unchanged in every kind of quoting', () => {
  const command = `printf '%s\\0' "$ARGUMENTS" '$ARGUMENTS' $'$ARGUMENTS' $ARGUMENTS; cat <<'END'\n$ARGUMENTS\nEND`;
  const holds = (typed) => {
    const { script, parameters } = bind(command, typed);
    const { stdout } = spawnSync('bash', ['-c', script, 'bash', ...parameters], { encoding: 'utf8' });
    expect(stdout.split('\0')).toEqual([typed, typed, typed, ...splitWords(typed), `${typed}\n`]);
  };
  fc.assert(fc.property(textOf(TRICKY), holds), { numRuns: 60 });
});

test('typed text never enters the script, however broken the command', () => {
  const commands = textOf([...TRICKY, '$ARGUMENTS', '$0', "<<'END'\n", '<<END\n', "$'"]);
  fc.assert(fc.property(commands, (command) => !bind(command, 'TYPED "TYPED x"').script.includes('TYPED')));
});

test('the spellings of a text are those of its placeholders that are filled', () => {
  const tokens = ['$', '$ARGUMENTS', '$1', '$issue', '[0]', '.5', ',000', 'x', ' ', '\\', "awk '{print $2}'"];
  const spellings = (found) => [...new Set(found.map(({ token, index, isNamed }) => `${token} ${index} ${isNamed}`))];
  const holds = (text) => {
    const filled = argumentPlaceholders(text, ['issue']).filter(({ isEscaped }) => !isEscaped);
    const found = placeholderSpellings(text, ['issue']);
    expect([found.length, spellings(found)]).toEqual([spellings(filled).length, spellings(filled)]);
  };
  fc.assert(fc.property(textOf(tokens), holds), { numRuns: 1000 });
});

test('any description comes back from the frontmatter, and any name can be typed', () => {
  const texts = fc.oneof(fc.string({ unit: 'binary', minLength: 1, maxLength: 80 }), textOf(['\n---\n', '\x85', ': ']));
  const holds = (text) => {
    const [, yaml] = skillFile({ description: text }, 'body', []).split(/^---$/m);
    expect(parse(yaml)).toEqual({ description: text });
    expect(typeableName(text)).toMatch(/^[\w:-]{1,64}$/);
  };
  fc.assert(fc.property(texts, holds));
});

test("any prompt comes back from an agent's file", () => {
  const controls = ['\r\n', '\r', '\0', '\b', '\t', '\v', '\x1f', '\x7f', '\x85'];
  const prompts = textOf([...TRICKY, ...controls, "''", "'''", '"""', '\u{1F600}']);
  const holds = (instructions) =>
    roleInstructions(roleFile({ name: 'a', description: 'b', instructions }, [])) === instructions;
  fc.assert(fc.property(prompts, holds), { numRuns: 1000 });
});
