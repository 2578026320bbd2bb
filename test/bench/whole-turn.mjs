// What a setup adds to each tool call of a whole turn, in the real Codex and in the real Claude Code.
import { hooks, on, script } from '../parity/kit.mjs';
import { makeSandbox } from '../support/sandbox.mjs';
import { claudeTurn, codexTurn } from '../support/turns.mjs';
import { alternate, summaryOf } from './measure.mjs';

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

/** The lines of a Markdown table. A call's cost is given in starts of an empty Node script, timed between the turns. */
export async function wholeTurn(rounds) {
  const [converted, plain] = [makeSandbox(), makeSandbox()];
  try {
    converted.write(SETUP);
    converted.commit();
    converted.must('apply', '--trust');
    plain.write({ '~/empty.mjs': '' });
    const row = async (name, takeTurn, options, target) => {
      const starts = [];
      const withStarts = (box, guardRuns) => () => {
        for (let count = 0; count < 5; count++) starts.push(emptyStart(plain));
        return timed(takeTurn, box, guardRuns, options);
      };
      const [ours, bare] = (await alternate(rounds, withStarts(converted, CALLS), withStarts(plain, 0))).map(
        ({ milliseconds }) => milliseconds,
      );
      const [added, start] = [(ours - bare) / CALLS, summaryOf(starts).milliseconds];
      const times = [ours, bare, added, start].map((time) => `${time.toFixed(0)} ms`).join(' | ');
      const goal = target ? `${target}x${added / start > target ? ', missed' : ''}` : '';
      return `| ${name} | ${times} | ${(added / start).toFixed(2)}x | ${goal} |`;
    };
    return [
      `| Whole turn of ${CALLS} calls | With the setup | Without | Added to a call | An empty Node script | Ratio | Target |`,
      '|---|---|---|---|---|---|---|',
      await row('Codex', codexTurn, { args: ['-s', 'workspace-write'] }, 2),
      await row('Claude Code', claudeTurn, {}),
    ];
  } finally {
    converted.remove();
    plain.remove();
  }
}

function emptyStart(box) {
  const start = performance.now();
  box.run(process.execPath, [box.at('~/empty.mjs')]);
  return { milliseconds: performance.now() - start };
}
