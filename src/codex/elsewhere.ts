// Codex has no private config for a project, so a project's private server stands in the home's, and Codex starts it in
// every folder. This shell script starts the launcher only where the project may be, and elsewhere is a server with no
// tools. One that exits instead is listed as failed. In any doubt the launcher decides.
import { PROJECT_FILE } from '../model/places.ts';
import { ONE_TURN_LINE } from '../model/protocol.ts';

/** `$0` is the project's folder of output, from `CODEX_HOME`. A linked worktree is known by its main checkout. */
const MAY_BE_HERE = [
  'within() { [ "$1/" -ef "$2" ] || { [ "${1%/*}" != "$1" ] && within "${1%/*}" "$2"; }; }',
  `{ IFS= read -r root <"\${CODEX_HOME:-$HOME/.codex}/$0/${PROJECT_FILE}" && cd -P .; } 2>/dev/null || exit 0`,
  'within "$PWD" "$root" && exit',
  'top=$PWD; until [ -z "$top" ] || [ -e "$top/.git" ]; do top=${top%/*}; done',
  '[ -f "$top/.git" ] || exit',
  'read -r key main <"$top/.git"; main=${main%/.git/worktrees/*}',
  'case $main in /*) ;; *) main=$top/$main;; esac',
  'within "$root" "$main" || within "$main" "$root"',
];

const INITIALIZED = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  serverInfo: { name: 'cc2codex', version: '1' },
};
const ANSWERS = {
  '\\"initialize\\"': { result: INITIALIZED },
  '\\"tools/list\\"': { result: { tools: [] } },
  '\\"ping\\"': { result: {} },
  '': { error: { code: -32_601, message: 'method not found' } },
};

const WITHOUT_TOOLS = [
  'while read -r line; do id=${line#*\\"id\\":}',
  '[ "$id" != "$line" ] || continue',
  `case $line in ${Object.entries(ANSWERS)
    .map(([method, answer]) => `*${method}*) rest='${JSON.stringify(answer).slice(1)}';;`)
    .join(' ')} esac`,
  `printf '{"jsonrpc":"2.0","id":%s,%s\\n' "\${id%%[,\\}]*}" "$rest"`,
  // `codex exec` shows no list of servers, and would wait two seconds for this one at its exit.
  `case $rest in *'"tools":[]'*) tr '\\000 \\n' ' __' 2>/dev/null </proc/$PPID/cmdline | grep -qE '${ONE_TURN_LINE}' && exit;; esac`,
  'done',
];

/** For `sh -c`, with the project's folder of output and then the launcher's command line. */
export const ONLY_IN_PROJECT: string = [`(${MAY_BE_HERE.join('; ')}) && exec "$@"`, ...WITHOUT_TOOLS].join('; ');
