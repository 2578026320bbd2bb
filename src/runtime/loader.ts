// The top of runtime.mjs. The runtime starts for every tool call, and compiling it takes longer than running it, so
// the build puts it here as text, and V8's compiled code is kept for the next start.
import type * as Fs from 'node:fs';
import type * as Vm from 'node:vm';
import { KEPT_FOR_MS, STATE_FOLDER } from '../model/hook-state.ts';
import type * as Main from './main.ts';

/** `main.ts` with all that it imports, as a function of `require` that returns its exports. */
declare const PROGRAM: string;
declare const PROGRAM_HASH: string;

// An `import` of a built-in module reads all its lazy exports, which loads the stream modules too.
const load: (name: string) => unknown =
  process.getBuiltinModule?.bind(process) ?? (await import('node:module')).createRequire(import.meta.url);
const fs = load('node:fs') as typeof Fs;
const { Script } = load('node:vm') as typeof Vm;

const folder = `${process.env.CODEX_HOME || `${process.env.HOME}/.codex`}/${STATE_FOLDER}/compiled`;
// Only functions that have run are in the compiled code, so each event has its own.
const file = `${folder}/${PROGRAM_HASH}-${process.version}-${process.arch}-${process.argv[2]?.replace(/\W/g, '')}`;

function savedCode(): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

function saveCode(code: Buffer): void {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of fs.readdirSync(folder)) {
      if (Date.now() - fs.statSync(`${folder}/${name}`).mtimeMs > KEPT_FOR_MS) fs.unlinkSync(`${folder}/${name}`);
    }
    fs.writeFileSync(`${file}.${process.pid}`, code, { mode: 0o600, flush: true });
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // The next start compiles again.
  }
}

const cachedData = savedCode();
const script = new Script(PROGRAM, { filename: 'cc2codex', cachedData });
await (script.runInThisContext() as (require: typeof load) => typeof Main)(load).main();
if (!cachedData || script.cachedDataRejected) saveCode(script.createCachedData());
else if (Math.random() < 0.1) {
  // This start may have compiled more, such as the patch parser. Finding out costs too much to do it every time.
  const code = script.createCachedData();
  if (code.length > cachedData.length) saveCode(code);
}
// All output is written by now, and an orderly end takes a millisecond or two.
process.exit(0);
