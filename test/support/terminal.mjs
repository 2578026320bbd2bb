// Runs the CLI in a terminal of 80x24, and answers its questions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { CLI } from './binaries.mjs';

export const [ENTER, DOWN, UP, CANCEL] = ['\r', '\x1b[B', '\x1b[A', '\x03'];

/** Each answer is a text to wait for, and the keys to press then. Any other question is cancelled. */
export async function inTerminal(box, args, answers = [], { cwd = box.repo, env = {} } = {}) {
  const command = `stty rows 24 cols 80; exec "${process.execPath}" "${CLI}" ${args}`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd, env: { ...box.env, TERM: 'xterm', ...env } });
  const left = [...answers];
  let raw = '';
  let asked = 0;
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    raw += chunk;
    // Each question hides the cursor, and is drawn whole once its last corner stands.
    const questions = raw.split('\x1b[?25l').slice(1);
    if (questions.length === asked || !questions.at(-1).includes('└')) return;
    asked = questions.length;
    const [text, keys] = left[0] ?? [];
    const isExpected = text !== undefined && stripVTControlCharacters(questions.at(-1)).includes(text);
    if (isExpected) left.shift();
    child.stdin.write(isExpected ? keys : CANCEL);
  });
  const [status] = await once(child, 'close');
  return {
    status,
    raw,
    unasked: left.map(([text]) => text),
    screen: stripVTControlCharacters(raw).replaceAll('\r\n', '\n'),
  };
}
