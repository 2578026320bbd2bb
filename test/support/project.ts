import { onTestFinished } from 'vitest';
import { makeSandbox } from './sandbox.mjs';

/** A sandbox that holds `files`, committed, and is removed when the test ends. `files` may be a function of it. */
export function project(files = {}, repoName?: string) {
  const box = makeSandbox(repoName);
  onTestFinished(box.remove);
  box.write(typeof files === 'function' ? files(box) : files);
  box.commit();
  return box;
}
