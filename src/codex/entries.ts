// The text of our hook entries. Codex ties trust to every byte, so after a change here each teammate must trust a
// project's renewed entries again. What may have to change belongs in runtime/hook.sh.
import { unicodeEscape } from '../base/json.ts';
import { CODEX_EVENTS, type CodexEvent } from '../model/hooks.ts';
import { entryMark, ENTRY_VARIABLE, REFUSAL_CODE } from '../model/protocol.ts';
import type { OutputPath } from '../model/layout.ts';
import type { HookEntryOutput } from '../model/output.ts';
import { OPENING_EVENTS, searchInNode, searchInShell } from './entry-search.ts';
import type { Handler } from './hooks-file.ts';

/** Where an entry finds `hook.sh` and `runtime.mjs`. `folder` is given from the repository's root, or the plugin's. */
type EntryPlace =
  | { kind: 'home' }
  | { kind: 'project'; folder: string }
  | { kind: 'plugin'; folder: string; hasGuard: boolean };

/** The name that a lock has for an entry that starts the runtime. */
export const RUNTIME_ENTRY = 'runtime';

/** The runtime keeps each hook's own timeout, which Codex must not cut short. */
const ONE_DAY = 86_400;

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
  const failure = `echo "${cannotStart(event, place)}" >&2; exit ${holdsCalls(event, place) ? 2 : 1}`;
  const end = `case $? in 0) ;; ${REFUSAL_CODE}) exit 2;; *) ${failure};; esac`;
  const run = `[ -s "$f" ] && sh "$f" "$@"; ${end}`;
  switch (place.kind) {
    case 'home':
      return `sh -c 'f=\${CODEX_HOME:-$HOME/.codex}/cc2codex/hook.sh; ${run}' cc2codex ${event}`;
    case 'plugin':
      return `sh -c 'f=$PLUGIN_ROOT/${place.folder}/hook.sh; ${run}' cc2codex ${event} --plugin`;
    case 'project': {
      const project = `'${place.folder.replaceAll("'", `'"'"'`)}'`;
      return `sh -c '${searchInShell(event)}; ${end}' ${entryMark(place.folder)} ${event} ${project}`;
    }
  }
}

/**
 * One line for PowerShell and for cmd, so the script holds no `"`, `$`, `%` or backtick. Exit 2 blocks nothing there,
 * so every answer is JSON. The runtime ends the process itself: `finally` is reached only when it did not run.
 */
function windowsCommand(event: CodexEvent, place: EntryPlace): string {
  const sentence = scriptString(`${cannotStart(event, place)} It needs Node.js 20 or later.`);
  const failure = holdsCalls(event, place) ? `{decision:'block',reason:${sentence}}` : `{systemMessage:${sentence}}`;
  const answerFailure = `.finally(()=>{console.log(JSON.stringify(${failure}));process.exit()})`;
  const args = { home: [], plugin: ['--plugin'], project: [place.kind === 'project' ? place.folder : ''] };
  const script = [
    ...findOnWindows(event, place),
    `process.argv.push(f,${[event, ...args[place.kind]].map(scriptString).join(',')})`,
    `import(require('url').pathToFileURL(f))${isBrief(event, place) ? '' : answerFailure}`,
  ];
  return `node -e "${script.join(';')}"`;
}

/** Statements that leave the runtime's path in `f`, beside the `hook.sh` that `shellCommand` finds. */
function findOnWindows(event: CodexEvent, place: EntryPlace): string[] {
  const names = "const fs=require('fs'),at=require('path').resolve,env=process.env";
  const marking = `env.${ENTRY_VARIABLE}='windows'`;
  switch (place.kind) {
    case 'home':
      return [
        names,
        "const f=at(env.CODEX_HOME||at(require('os').homedir(),'.codex'),'cc2codex/runtime.mjs')",
        marking,
      ];
    case 'plugin':
      return [names, `const f=at(env.PLUGIN_ROOT,${scriptString(place.folder)},'runtime.mjs')`, marking];
    case 'project':
      return [searchInNode(event, entryMark(place.folder))];
  }
}

/** A JavaScript string that no shell reads anything into. */
function scriptString(text: string): string {
  const escaped = text.replace(/[^\w ,./-]/g, unicodeEscape);
  return `'${escaped}'`;
}

/**
 * Whether the entry refuses when it cannot start, and so cannot read whether there is a guard. A held Stop would loop.
 * An update takes a plugin's trust away, and Codex then fails its hooks, so one without a guard would refuse every call.
 */
function holdsCalls(event: CodexEvent, place: EntryPlace): boolean {
  return event === 'PreToolUse' && (place.kind !== 'plugin' || place.hasGuard);
}

function cannotStart(event: CodexEvent, place: EntryPlace): string {
  const fix = place.kind === 'plugin' ? 'Install the plugin again.' : 'Run cc2codex apply.';
  const effect = isBrief(event, place) ? '' : 'Claude hooks and rules cannot run, because ';
  return `${effect}cc2codex/runtime.mjs did not start. ${fix}`;
}

/** An opening entry has told the person already. */
function isBrief(event: CodexEvent, { kind }: EntryPlace): boolean {
  return kind === 'project' && !OPENING_EVENTS.includes(event);
}

/** The place of a scope's own entries. */
export function entryPlace({ programsIn }: { programsIn: string }, folder: string): EntryPlace {
  return programsIn === 'project' ? { kind: 'project', folder } : { kind: 'home' };
}
