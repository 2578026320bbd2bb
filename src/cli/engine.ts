import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 optimises for programs that run long: on a large setup, a third of our CPU time would go into compiling code
 * that has no work left. With these flags only the tightest loops are optimised, and waiting for the disk starts no
 * garbage collection. Later versions name them differently.
 */
const SHORT_RUN_FLAGS = '--no-turbo-inlining --interrupt-budget=1000000 --no-minor-gc-task';

/** Call it once the modules are loaded: Node's own compiled code is accepted only under the flags it started with. */
export function tuneForShortRun(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString(SHORT_RUN_FLAGS);
  // Each file's bytes are cut from this pool, and the usual 8 KB hold only two or three.
  Buffer.poolSize = 256 * 1024;
  // By then all is written. Left to itself, Node would first free the heap page by page.
  process.once('beforeExit', () => process.exit());
}
