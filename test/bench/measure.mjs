// Times whole processes. GNU time reports the peak memory of the largest one.
import { existsSync } from 'node:fs';
import { makeSandbox } from '../support/sandbox.mjs';

const GNU_TIME = '/usr/bin/time';
const hasGnuTime = process.platform === 'linux' && existsSync(GNU_TIME);

export function measure(box, argv, options = {}) {
  const [program, ...args] = hasGnuTime ? [GNU_TIME, '-f', '%M', '-o', box.at('~/peak'), ...argv] : argv;
  const start = performance.now();
  const { status, stdout, stderr } = box.run(program, args, options);
  const milliseconds = performance.now() - start;
  if (![options.exits ?? 0].flat().includes(status)) throw new Error(`${argv.join(' ')} exited ${status}: ${stderr}`);
  // After a status other than 0, a line about that comes first.
  return {
    milliseconds,
    megabytes: hasGnuTime ? Number(box.text('~/peak').trim().split('\n').at(-1)) / 1024 : NaN,
    stdout,
    stderr,
  };
}

/** Runs the two in turn, changing which goes first, and gives the median time and the peak memory of each. */
export async function alternate(rounds, ours, theirs) {
  const samples = new Map([
    [ours, []],
    [theirs, []],
  ]);
  for (let round = 0; round < rounds; round++) {
    for (const run of round % 2 ? [theirs, ours] : [ours, theirs]) samples.get(run).push(await run());
  }
  return [...samples.values()].map(summaryOf);
}

export function summaryOf(samples) {
  return {
    milliseconds: samples.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b)[samples.length >> 1],
    megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)),
  };
}

export async function withSetup(files, use) {
  const box = makeSandbox();
  try {
    box.write(typeof files === 'function' ? files(box) : files);
    box.commit();
    // Otherwise the run would pay for flushing the copy that was just made.
    box.run('sync', []);
    return await use(box);
  } finally {
    box.remove();
  }
}

export const figure = ({ milliseconds, megabytes }) =>
  `${milliseconds.toFixed(0)} ms${megabytes ? `, ${megabytes.toFixed(0)} MB` : ''}`;

/** `target` is the highest ratio of the times, and `megabytes` our highest peak. `leftOut` says why a row cannot run. */
export async function printRow({ name, against, target, megabytes, leftOut, run }) {
  if (leftOut) return console.log(`| ${name} | | ${against} | left out: ${leftOut} | | |`);
  const [ours, theirs] = await run();
  const ratio = ours.milliseconds / theirs.milliseconds;
  const goals = [
    target && `${target.toFixed(1)}x${ratio > target ? ', missed' : ''}`,
    megabytes && `${megabytes} MB${ours.megabytes > megabytes ? ', missed' : ''}`,
  ].filter(Boolean);
  console.log(
    `| ${name} | ${figure(ours)} | ${against} | ${figure(theirs)} | ${ratio.toFixed(2)}x | ${goals.join('; ')} |`,
  );
}
