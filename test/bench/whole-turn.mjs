// What a setup adds to each tool call of a whole turn, in the real Codex and in the real Claude Code.
import { hooks, on, script } from '../parity/kit.mjs';
import { makeSandbox } from '../support/sandbox.mjs';
import { claudeTurn, codexTurn } from '../support/turns.mjs';
import { alternate } from './measure.mjs';

const CALLS = 20;
const COMMANDS = Array.from({ length: CALLS }, (_, index) => `touch file-${index}`);

/** One project guard and one user Stop hook. */
const SETUP = {
  ...hooks({ PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/guard.sh')] }),
  '.claude/guard.sh': script('echo >> "$HOME/guarded"'),
  '~/.claude/settings.json': { hooks: { Stop: [on('', 'true')] } },
};

async function timed(takeTurn, box, guardRuns, options) {
  box.write({ '~/guarded': '', [`file-${CALLS - 1}`]: null });
  const start = performance.now();
  await takeTurn(box, COMMANDS, options);
  const milliseconds = performance.now() - start;
  if (!box.exists(`file-${CALLS - 1}`) || box.text('~/guarded').length !== guardRuns) {
    throw new Error('The calls or the guard did not all run.');
  }
  return { milliseconds };
}

/** Counted in a turn of its own, through a `node` on PATH that keeps a log. */
async function nodeStarts(box) {
  box.write({ '~/bin/node': `#!/bin/sh\necho "$*" >> "$HOME/starts"\nexec '${process.execPath}' "$@"\n` });
  await timed(codexTurn, box, CALLS, { env: { PATH: `${box.at('~/bin')}:${process.env.PATH}` } });
  return box.text('~/starts').match(/runtime\.mjs (Pre|Post)ToolUse/g).length;
}

/** The lines of a Markdown table. */
export async function wholeTurn(rounds) {
  const [converted, plain] = [makeSandbox(), makeSandbox()];
  try {
    converted.write(SETUP);
    converted.commit();
    converted.must('apply', '--trust');
    const starts = (await nodeStarts(converted)) / CALLS;
    const row = async (name, takeTurn, options, more) => {
      const [{ milliseconds: ours }, { milliseconds: bare }] = await alternate(
        rounds,
        () => timed(takeTurn, converted, CALLS, options),
        () => timed(takeTurn, plain, 0, options),
      );
      return `| ${name} | ${ours.toFixed(0)} ms | ${bare.toFixed(0)} ms | ${((ours - bare) / CALLS).toFixed(0)} ms | ${more} |`;
    };
    return [
      `| Whole turn of ${CALLS} calls | With the setup | Without | Added to a call | Node starts a call | Target |`,
      '|---|---|---|---|---|---|',
      await row(
        'Codex',
        codexTurn,
        { args: ['-s', 'workspace-write'] },
        `${starts} | 2${starts > 2 ? ', missed' : ''}`,
      ),
      await row('Claude Code', claudeTurn, {}, '|'),
    ];
  } finally {
    converted.remove();
    plain.remove();
  }
}
