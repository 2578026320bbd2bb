// Times whole processes. GNU time reports the peak memory of the largest one.
import { existsSync } from 'node:fs';

const GNU_TIME = '/usr/bin/time';
const hasGnuTime = process.platform === 'linux' && existsSync(GNU_TIME);

export function measure(box, argv, options = {}) {
  const [program, ...args] = hasGnuTime ? [GNU_TIME, '-f', '%M', '-o', box.at('~/peak'), ...argv] : argv;
  const start = performance.now();
  const { status, stdout, stderr } = box.run(program, args, options);
  const milliseconds = performance.now() - start;
  if (status !== (options.exits ?? 0)) throw new Error(`${argv.join(' ')} exited ${status}: ${stderr}`);
  return { milliseconds, megabytes: hasGnuTime ? Number(box.text('~/peak')) / 1024 : NaN, stdout, stderr };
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
  return [...samples.values()].map((own) => ({
    milliseconds: own.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b)[own.length >> 1],
    megabytes: Math.max(...own.map(({ megabytes }) => megabytes)),
  }));
}
