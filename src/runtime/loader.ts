// The end of runtime.mjs. The runtime starts for every tool call, and compiling it takes longer than running it, so
// the build puts it above as text, and V8's compiled code is kept for the next start.
import type * as Fs from 'node:fs';
import type * as Url from 'node:url';
import type * as Vm from 'node:vm';
import { KEPT_FOR_MS, STATE_FOLDER } from '../model/protocol.ts';
import type * as Main from './main.ts';

/** `main.ts` with all that it imports, as a function of `require` that returns its exports. */
declare const PROGRAM: string;
declare const PROGRAM_HASH: string;
/** The text of hook.sh. */
declare const ENTRY_SCRIPT: string;

// The hook entry then looks for a newer Node, or says that it needs one.
if (Number.parseInt(process.versions.node, 10) < 20) throw new Error('cc2codex needs Node.js 20 or later.');

// An `import` of a built-in module reads all its lazy exports, which loads the stream modules too.
const load: (name: string) => unknown =
  process.getBuiltinModule?.bind(process) ?? (await import('node:module')).createRequire(import.meta.url);
const fs = load('node:fs') as typeof Fs;
const { fileURLToPath } = load('node:url') as typeof Url;
const { Script } = load('node:vm') as typeof Vm;

const home = process.env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'];
const folder = `${process.env.CODEX_HOME || `${home}/.codex`}/${STATE_FOLDER}/compiled`;
// Only functions that have run are in the compiled code, so each event has its own.
const file = `${folder}/${PROGRAM_HASH}-${process.version}-${process.arch}-${process.argv[2]?.replace(/\W/g, '')}`;

/** A later start may compile more, such as the patch parser. Saving costs too much to do it every time. */
const SAVED_AGAIN_AFTER_MS = 60_000;

/** V8 runs damaged code without a check, and a hash would cost what the file saves. So it holds the code twice. */
function savedCode(): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(file);
    const code = bytes.subarray(0, bytes.length / 2);
    return code.length > 0 && code.equals(bytes.subarray(code.length)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function ageOf(path: string): number {
  return Date.now() - fs.statSync(path).mtimeMs;
}

function saveCode(script: Vm.Script): void {
  try {
    if (script.cachedDataRejected === false && ageOf(file) < SAVED_AGAIN_AFTER_MS) return;
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of fs.readdirSync(folder)) {
      if (ageOf(`${folder}/${name}`) > KEPT_FOR_MS) fs.unlinkSync(`${folder}/${name}`);
    }
    const code = script.createCachedData();
    fs.writeFileSync(`${file}.${process.pid}`, Buffer.concat([code, code]), { mode: 0o600 });
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // The next start compiles again.
  }
}

const script = new Script(PROGRAM, { filename: 'cc2codex', cachedData: savedCode() });
const running = { file: fileURLToPath(import.meta.url), entryScript: ENTRY_SCRIPT };
const exitCode = await (script.runInThisContext() as (require: typeof load) => typeof Main)(load).main(running);
saveCode(script);
// All output is written by now, and an orderly end takes a millisecond or two.
process.exit(exitCode);
