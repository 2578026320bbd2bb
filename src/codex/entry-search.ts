// How a project's entry finds its programs. This is part of the entry's text, so it is frozen, and kept short.
//
// Codex tells an entry nothing of where it came from, and runs it in the turn's folder, which may be any. So it looks
// upwards for a folder that is vouched for: the runtime has kept a copy for it, or its hooks.json has the entry's mark
// and this person's trust. Failing that, it looks from the project that the runtime has noted for this conversation.
//
// A folder with the mark alone may be planted, or a stranger's. But trust can also come from a flag, which leaves no
// record. So on an opening event that folder counts, if the transcript says that the conversation began there or, where
// that tells nothing, if the person trusts its repository.
import type { CodexEvent } from '../model/hooks.ts';
import { ENTRY_ROOTS, KEPT_FOLDER, READ_INPUT, SESSIONS_FOLDER } from '../model/protocol.ts';

/**
 * One of them comes before any other event, or alone in the drill, and the runtime then keeps its copy. The others get a
 * shorter text, since each package of a repository commits them all. It leaves the rare layouts to the runtime's note.
 */
export const OPENING_EVENTS: CodexEvent[] = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'];

/** With nothing found, a new conversation here would have no entry at all. So work goes on, and the person is told. */
const NOT_FOUND =
  'Claude hooks and rules do not run, because this checkout has no output of cc2codex. Restore it, or start a new conversation.';

/** What follows a trusted folder's key in the person's config. */
export const TRUSTED = '/^[^t]*trust_level[ =]*.trusted/';

function isTold(event: CodexEvent): boolean {
  return event === 'UserPromptSubmit' || event === 'PreToolUse';
}

/** `has TEXT` searches the person's config, as one line without backslashes. */
const HAS = 'has() { tr -d "\\134\\n" <"$h/config.toml" | grep -qF "$1"; } 2>/dev/null';

/** `look FOLDER` leaves the script in `f`, and fails unless it is vouched for. */
function lookInShell(isOpening: boolean): string[] {
  const inMainCheckout = [
    'r=$1 p=',
    'until [ -e "$r/.git" ] || [ -z "$r" ]; do r=${r%/*}; done',
    // Codex loads a linked worktree's hooks from the main checkout.
    '[ -f "$r/.git" ] && g=$(git -C "$r" rev-parse --git-common-dir) && g=${g%/.git} && [ -d "$g/.git" ] && d=$g${d#"$r"} r=$g',
  ];
  return [
    'look() { d=$1',
    ...(isOpening ? inMainCheckout : []),
    `while [ "$d" ]; do f=$h/${KEPT_FOLDER}$d/.codex/$0/hook.sh`,
    '[ -s "$f" ] && return',
    'g=$d/.codex/hooks.json f=$d/.codex/cc2codex/hook.sh',
    `[ -f "$g" ] && grep -qF $0 "$g" ${isOpening ? '&& p=$d ' : ''}&& has "\\"$g:" && return`,
    isOpening ? '[ "$d" = "$r" ] && ! has root_markers && break' : '[ -e "$d/.git" ] && break',
    'd=${d%/*}; done',
    isOpening ? 'f=${p:+$p/.codex/cc2codex/hook.sh}' : 'f=',
    'false; }',
  ];
}

/** A script that runs hook.sh and has its exit code, or exits. `$0` is the entry's mark. */
export function searchInShell(event: CodexEvent): string {
  const noted = (session: string): string => `cat "$h/${SESSIONS_FOLDER}/${session}/${ENTRY_ROOTS}/$0"`;
  const opening = [
    // The model writes a tool's input.
    'j=${i%%\\"tool_input\\"*}',
    'field() { case $j in *\\"$1\\":\\"*) j=${j#*\\"$1\\":\\"}; printf %s "${j%%\\",*}";; esac; }',
    'trusted() { [ "$f" ] && { g=\\"${r:-$p}\\"; has "$g" && ! has "$g]trust_level = \\"un" || ! has trust_level; }; }',
    // `read` takes away the backslashes of JSON.
    `s=$({ ${noted('$(field session_id)')} || head -n 1 "$(field transcript_path)" | { read j; field cwd; }; } 2>/dev/null)`,
    // A conversation that is resumed elsewhere loads the entries of that folder.
    ...(event === 'SessionStart' ? ['[ "$(field source | head -c 6)" = resume ] && trusted && s='] : []),
    'if [ "$s" ]; then look "$(cd "$s" && pwd -P)"; else trusted || f=; fi',
  ];
  const later = ['j=${i#*\\"session_id\\":\\"}', `look "$(${noted('${j%%\\"*}')} 2>/dev/null)"`];
  const giveUp = isTold(event) ? `{ echo "{\\"systemMessage\\":\\"${NOT_FOUND}\\"}"; exit; }` : 'exit 0';
  const isOpening = OPENING_EVENTS.includes(event);
  // An app may have given Codex a PATH without the usual tools, and a guard must not be missed for that.
  const [widened, restored] = isOpening ? [' o=$PATH PATH=$PATH:/usr/bin:/bin', 'PATH=$o '] : ['', ''];
  const run = `${restored}sh "$f" "$@"`;
  return [
    `h=\${CODEX_HOME:-$HOME/.codex}${widened}`,
    HAS,
    ...lookInShell(isOpening),
    'cd -P .',
    `if look "$PWD"; then [ -s "$f" ] && ${run}`,
    'else i=$(cat)',
    ...(isOpening ? opening : later),
    `[ "$f" ] || ${giveUp}`,
    `[ -s "$f" ] && printf %s "$i" | ${run}`,
    'fi',
  ].join(';');
}

/** The same for `node -e`, which has the built-in modules as variables. It leaves the runtime's path in `f`, or exits. */
export function searchInNode(event: CodexEvent, mark: string): string {
  const isOpening = OPENING_EVENTS.includes(event);
  const inMainCheckout = [
    "for(r=d;!fs.existsSync(r+'/.git')&&r!=up(r);)r=up(r)",
    "if(g=/gitdir: (.*)[/][.]git[/]worktrees[/]/.exec(read(r+'/.git')))d=at(r,g[1],path.relative(r,d)),r=at(r,g[1])",
  ];
  const isLast = isOpening ? "d==r&&!has('root_markers')" : "fs.existsSync(d+'/.git')";
  const look = [
    'let p,g',
    ...(isOpening ? inMainCheckout : []),
    `for(;;d=up(d)){if(read(f=at(h+'/${KEPT_FOLDER}/'+d.replace(':',''),'.codex',m,'runtime.mjs')))return 1`,
    "if(read(g=at(d,'.codex/hooks.json')).includes(m)&&(f=p=at(g,'../cc2codex/runtime.mjs'),has(g+':')))return 1",
    `if(d==up(d)||${isLast})break}f=p`,
  ];
  const noted = `read(h+'/${SESSIONS_FOLDER}/'+j.session_id+'/${ENTRY_ROOTS}/'+m)`;
  const opening = [
    // A key of the config has either kind of quotes.
    `let t=f&&([34,39].some(c=>${TRUSTED}.test(bare(read(h+'/config.toml')).split(bare(r==up(r)?at(f,'../../..'):r)+String.fromCharCode(c))[1]))||!has('trust_level'))`,
    `let s=${noted}`,
    'try{s||=JSON.parse(/.*/.exec(read(j.transcript_path))).payload.cwd}catch{}',
    `s${event === 'SessionStart' ? "&&!(t&&j.source=='resume')" : ''}?look(at(s)):f=t&&f`,
  ];
  const later = [`(r=${noted})?look(r):f=0`];
  const told = isTold(event) ? `console.log(JSON.stringify({systemMessage:'${NOT_FOUND}'})),` : '';
  const helpers = [
    'let{resolve:at,dirname:up}=path',
    "h=process.env.CODEX_HOME||os.homedir()+'/.codex'",
    `m='${mark}'`,
    'f,r',
    "read=f=>{try{return fs.readFileSync(f,'utf8')}catch{return''}}",
    "bare=t=>t.split(path.sep).join('').toLowerCase()",
    "has=t=>bare(read(h+'/config.toml')).includes(bare(t))",
    `look=d=>{${look.join(';')}}`,
  ];
  const otherwise = [
    `let j=JSON.parse(process.${READ_INPUT}=read(0))`,
    ...(isOpening ? opening : later),
    `if(!f)${told}process.exit()`,
  ];
  return `${helpers.join(',')};if(!look(at())){${otherwise.join(';')}}`;
}
