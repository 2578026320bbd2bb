// The text of our hook entries. Codex ties trust to every byte, so after a change here each teammate must trust a
// project's renewed entries again. What may have to change belongs in runtime/hook.sh.
import { CODEX_EVENTS, type CodexEvent } from '../model/hooks.ts';
import { ENTRY_VARIABLE, REFUSAL_CODE } from '../model/protocol.ts';
import type { OutputPath } from '../model/layout.ts';
import type { HookEntryOutput } from '../model/output.ts';
import type { Handler } from './hooks-file.ts';

/** Where an entry finds `hook.sh` and `runtime.mjs`. A plugin's `folder` is given from the plugin's root. */
type EntryPlace =
  | { kind: 'home' }
  | { kind: 'project'; fromGitRoot: string }
  | { kind: 'plugin'; folder: string; hasGuard: boolean };

/** The name that a lock has for an entry that starts the runtime. */
export const RUNTIME_ENTRY = 'runtime';

/** The runtime keeps each hook's own timeout, which Codex must not cut short. */
const ONE_DAY = 86_400;

/** Codex loads a linked worktree's hooks from the main checkout, so the runtime is taken from there too. */
const FIND_PROJECT = [
  'cd -P .',
  'd=$PWD',
  'until [ -e "$d/.git" ] || [ -z "$d" ]; do d=${d%/*}; done',
  '[ -f "$d/.git" ] && g=$(git rev-parse --path-format=absolute --git-common-dir) && [ -d "${g%/.git}/.git" ] && d=${g%/.git}',
  'r=${d:+$d/$2}',
].join('; ');

export function runtimeEntry(path: OutputPath, event: CodexEvent, place: EntryPlace): HookEntryOutput {
  const { isHurried, takesContext } = CODEX_EVENTS[event];
  const handler = {
    type: 'command',
    command: shellCommand(event, place),
    commandWindows: windowsCommand(event, place),
    timeout: isHurried ? 3 : ONE_DAY,
    ...(takesContext && { additionalContextLimit: 0 }),
    ...(holdsCalls(event, place) && { onFailure: 'block' }),
  };
  return { type: 'hookEntry', path, event, name: RUNTIME_ENTRY, group: { hooks: [handler] } };
}

/** Whether a handler names one of the two programs that an entry can start, as an edited one of ours still does. */
export function runsRuntime({ fields: { command } }: Handler): boolean {
  return typeof command === 'string' && /cc2codex\/(?:hook\.sh|runtime\.mjs)/.test(command);
}

/** The account's shell may be any, so the line names its own. */
function shellCommand(event: CodexEvent, place: EntryPlace): string {
  const failure = `echo "${cannotStart(place)}" >&2; exit ${holdsCalls(event, place) ? 2 : 1}`;
  const run = `[ -s "$f" ] && sh "$f" "$@"; case $? in 0) ;; ${REFUSAL_CODE}) exit 2;; *) ${failure};; esac`;
  switch (place.kind) {
    case 'home':
      return `sh -c 'f=\${CODEX_HOME:-$HOME/.codex}/cc2codex/hook.sh; ${run}' cc2codex ${event}`;
    case 'plugin':
      return `sh -c 'f=$PLUGIN_ROOT/${place.folder}/hook.sh; ${run}' cc2codex ${event} --plugin`;
    case 'project': {
      const project = `'${place.fromGitRoot.replaceAll("'", `'"'"'`)}'`;
      return `sh -c '${FIND_PROJECT}; f=\${r:-.}/.codex/cc2codex/hook.sh; ${run}' cc2codex ${event} ${project}`;
    }
  }
}

/**
 * One line for PowerShell and for cmd, so the script holds no `"`, `$`, `%` or backtick. Exit 2 blocks nothing there,
 * so every answer is JSON. The runtime ends the process itself: `finally` is reached only when it did not run.
 */
function windowsCommand(event: CodexEvent, place: EntryPlace): string {
  const sentence = scriptString(`${cannotStart(place)} It needs Node.js 20 or later.`);
  const failure = holdsCalls(event, place) ? `{decision:'block',reason:${sentence}}` : `{systemMessage:${sentence}}`;
  const args = { home: [], plugin: ['--plugin'], project: [place.kind === 'project' ? place.fromGitRoot : ''] };
  const script = [
    "const fs=require('fs'),at=require('path').resolve,env=process.env",
    ...findOnWindows(place),
    `env.${ENTRY_VARIABLE}='windows'`,
    `process.argv.push(f,${[event, ...args[place.kind]].map(scriptString).join(',')})`,
    `import(require('url').pathToFileURL(f)).finally(()=>{console.log(JSON.stringify(${failure}));process.exit()})`,
  ];
  return `node -e "${script.join(';')}"`;
}

/** Statements that leave the runtime's path in `f`, beside the `hook.sh` that `shellCommand` finds. */
function findOnWindows(place: EntryPlace): string[] {
  switch (place.kind) {
    case 'home':
      return ["const f=at(env.CODEX_HOME||at(require('os').homedir(),'.codex'),'cc2codex/runtime.mjs')"];
    case 'plugin':
      return [`const f=at(env.PLUGIN_ROOT,${scriptString(place.folder)},'runtime.mjs')`];
    case 'project':
      return [
        "let d=at('.'),g",
        "while(!fs.existsSync(g=at(d,'.git'))&&d!=at(d,'..'))d=at(d,'..')",
        "try{d=at(d,/gitdir: (.*)[/][.]git[/]worktrees[/]/.exec(fs.readFileSync(g,'utf8'))[1])}catch{}",
        `const f=at(fs.existsSync(g)?at(d,${scriptString(place.fromGitRoot)}):'.','.codex/cc2codex/runtime.mjs')`,
      ];
  }
}

/** A JavaScript string that no shell reads anything into. */
function scriptString(text: string): string {
  const escaped = text.replace(/[^\w ,./-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

/**
 * Whether the entry refuses when it cannot start, and so cannot read whether there is a guard. A held Stop would loop.
 * An update takes a plugin's trust away, and Codex then fails its hooks, so one without a guard would refuse every call.
 */
function holdsCalls(event: CodexEvent, place: EntryPlace): boolean {
  return event === 'PreToolUse' && (place.kind !== 'plugin' || place.hasGuard);
}

function cannotStart({ kind }: EntryPlace): string {
  const fix = kind === 'plugin' ? 'Install the plugin again.' : 'Run cc2codex apply.';
  return `Claude hooks and rules cannot run, because cc2codex/runtime.mjs did not start. ${fix}`;
}

/** The place of a scope's own entries. */
export function entryPlace({ programsIn }: { programsIn: string }, fromGitRoot: string): EntryPlace {
  return programsIn === 'project' ? { kind: 'project', fromGitRoot } : { kind: 'home' };
}
