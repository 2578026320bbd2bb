// The notes about settings and MCP servers.
import { advice, manual, partial, remark, skipped } from './definition.ts';

const SSE_WITH_SIGN_IN =
  'Use the server\'s `"type": "http"` address if it has one. Otherwise define it with the `mcp-remote` bridge, which works in both tools';

export const SETTING_NOTES = {
  'setting-claude-only': skipped('It configures Claude Code itself.'),
  'setting-model': skipped("It is about Claude's models. Codex's model stays as it is."),
  'setting-sign-in': skipped("It is for signing in to Claude, so it stays out of Codex's config and shell."),
  'setting-no-effect': skipped('With this value it changes nothing in Claude either.'),
  'setting-overridden': skipped('Another setting takes its place in Claude.'),
  'setting-unknown': manual(
    'cc2codex does not know this key.',
    'Check its spelling. If Claude uses it, look for a counterpart in `config.toml`.',
  ),
  'setting-no-counterpart': manual(
    "No key of Codex means the same, so Codex's own behaviour applies.",
    'If you rely on it, say what you want in `CLAUDE.md`, or set the nearest key in `config.toml`.',
  ),
  'setting-managed-servers': manual(
    'Claude gives every user these MCP servers. They are not converted.',
    'Add each with `codex mcp add NAME --url URL`, or ask your administrator to.',
  ),
  'setting-program': manual(
    'Codex has no place where it would run this program.',
    'Run it yourself where you need it.',
  ),
  'setting-key-taken': manual(
    'The Codex config has another value for this key. That is yours, and stays.',
    "To use Claude's value, remove the key and run `cc2codex apply`.",
  ),
  'setting-local-key': manual(
    'Codex has no config file for one person in one project.',
    'Pass it with `-c` when you start Codex.',
  ),
  'setting-env-through-bash': partial(
    "A local variable, or a token that must stay out of a dotfiles repository, reaches the model's commands through `BASH_ENV`, which zsh does not read.",
    'With zsh, or a `BASH_ENV` of your own, read our file from `~/.zshenv` or from that one.',
  ),
  'setting-env-filtered': partial(
    "`include_only` or `filters` in `config.toml` keeps its variables from the model's shell.",
    'Include the names shown under `[shell_environment_policy]`.',
  ),
  'setting-env-not-in-shell': partial(
    "A local variable of this name reaches hooks and MCP servers, but not the model's commands.",
    'If commands need it, export it before you start Codex.',
  ),
  'setting-excludes-shared': partial(
    "It does not remove another scope's instructions in Codex, since that output is shared.",
    'Put the pattern in the settings of the scope that has the file, and run `cc2codex apply`.',
  ),
  'setting-status-line': manual(
    "Codex's status line is a list of built-in items, and runs no command.",
    'Choose items with `/statusline` in Codex, or set `tui.status_line` in `~/.codex/config.toml`.',
  ),
  'setting-style-adds': partial(
    "In Claude this style replaces the built-in coding guidance. In Codex it is added to Codex's own.",
    'If the two conflict, say in the style which wins.',
    { fixEditsSource: true },
  ),
  'setting-style-built-in': partial(
    'This style is built into Claude and has no file, so the model gets one sentence in its spirit.',
    'To choose the words, write a style in `.claude/output-styles/` and select it.',
  ),
  'setting-style-missing': manual(
    'This scope has no output style of that name. Only a person who has it in another scope gets it, after their own `apply` in the project.',
    "Put the style's file in this scope's `output-styles/`, and run `cc2codex apply`.",
  ),
  'setting-style-unused': skipped("This scope's `outputStyle` does not select it. Codex has no style picker."),
  'setting-mcp-timeout': partial(
    "Codex sets timeouts server by server, so only this scope's servers get it.",
    'For the servers of another scope, set it there too.',
  ),
  'setting-token-for-server': partial(
    'Codex looks for this variable in its own environment, so these servers may fail to start. You get a working copy of each, named `<server>-local`.',
    'To have one server, export the variable in your shell, take it out of the settings and run `cc2codex apply`.',
    { concern: 'person' },
  ),
  'setting-server-approval': skipped(
    "Codex has no approval for each server: trusting the project starts the project's servers.",
  ),
  'setting-server-still-starts': partial(
    'Codex cannot switch a shared server off for one project. It starts, and the runtime refuses its tools.',
    'To keep it from starting, run Codex with `-c mcp_servers.NAME.enabled=false`.',
  ),
  'setting-mode-ordinary': skipped(
    "Codex's own approvals apply: in a trusted project it edits files and runs sandboxed commands without asking.",
  ),
  'setting-mode-looser': manual(
    'This mode skips approvals in Claude. That is never granted for you, so Codex still asks.',
    'To loosen Codex, choose a level with `/permissions` there.',
  ),
  'setting-mode-stricter': manual(
    'This mode keeps Claude from changing things unasked. In a trusted project, Codex edits and runs commands.',
    "Make Codex's sandbox read-only in `config.toml`.",
    { concern: 'guard' },
  ),
  'setting-directories': manual(
    'Codex can read these folders. Writing there is never granted for you, so it asks first.',
    'Start Codex with `--add-dir`, or list them in `writable_roots` under `[sandbox_workspace_write]`.',
  ),
  'setting-sandbox': manual(
    "Codex's own sandbox applies instead. By default it has no network and writes only to the workspace, but it reads every file. With `allowUnsandboxedCommands: false`, no grant or hook lets a command leave it, but you still can.",
    'To deny reads or allow hosts, define a profile under `[permissions]` in `config.toml`.',
    { concern: 'guard' },
  ),
  'setting-never-asks': partial(
    'Each question that Codex would ask about a call becomes a refusal. What its sandbox lets through still runs, since Codex does not ask about that, and an allow rule counts only once it is granted.',
    'To let your allow rules answer, run `cc2codex apply --grant`.',
  ),
  'setting-policy': manual(
    'This limit on what Claude may be set to do is not enforced in Codex.',
    "An administrator can set such limits in Codex's `requirements.toml`.",
    { concern: 'guard' },
  ),

  // MCP servers
  'mcp-environment': advice(
    'Claude hands a server its whole environment. Codex hands it only basics such as `PATH`, and the variables that its definition names.',
    'If it reads another one, add `"NAME": "${NAME}"` to its `env` and run `cc2codex apply`.',
    { isGeneral: true, fixEditsSource: true },
  ),
  'mcp-sign-in': advice(
    'Codex keeps its own sign-ins.',
    'If the server asks for one, each person signs in once, with `codex mcp login`.',
    { isGeneral: true },
  ),
  'mcp-own-certificates': advice(
    'Codex connects to it directly, so that it can sign in, and does not read `NODE_EXTRA_CA_CERTS`.',
    "If the server's certificate needs that file, name it in `CODEX_CA_CERTIFICATE` before you start Codex.",
  ),
  'mcp-disabled': skipped('The Claude settings switch this server off.'),
  'mcp-unapproved': advice(
    '`enabledMcpjsonServers` leaves it out, so Claude asks each person first. Codex starts it once the project is trusted.',
    'To keep it off, add it to `disabledMcpjsonServers` and run `cc2codex apply`.',
    { concern: 'person' },
  ),
  'mcp-already-there': remark('The Codex config already has this server. That table is yours and stays as it is.'),
  'mcp-own-version': remark(
    "The Codex config has your own server of this name, which counts as the conversion. It is defined otherwise than Claude's, and its tools were not compared.",
    { isUncompared: true },
  ),
  'mcp-own-unexpanded': partial(
    'Your own table of this name counts as the conversion, but it holds a `${VAR}`, which Codex does not expand.',
    "Unless a shell expands it, use `env_vars`, `bearer_token_env_var` or `env_http_headers`. Or rename the table, and `cc2codex apply` converts Claude's.",
    { concern: 'person' },
  ),
  'mcp-renamed': partial(
    'Codex would merge it with another server of its name, here or in another project. So it and its tools have a new name.',
    'Use the new name in prompts. Hooks and permission rules follow it by themselves.',
  ),
  'mcp-keys-dropped': remark('These keys of its definition have no counterpart in Codex.'),
  'mcp-bridged': partial(
    'Codex cannot expand a URL, take a CA from settings or tie a server to one project, so the launcher relays it. That leaves out OAuth sign-in.',
    'If it needs a sign-in, define it with a plain URL in user or project scope, and run `cc2codex apply`.',
    { fixEditsSource: true },
  ),
  'mcp-oauth-bridged': manual(
    'Codex signs in only to a server that it reaches by itself, and this one needs the launcher.',
    'Define it in user or project scope, with no variable in its URL or headers, and run `cc2codex apply`.',
    { fixEditsSource: true },
  ),
  'mcp-sse': manual(
    'Codex does not speak the older SSE transport, and the relay that does cannot sign in with OAuth.',
    `${SSE_WITH_SIGN_IN}, and run \`cc2codex apply\`.`,
    { fixEditsSource: true },
  ),
  'mcp-sse-relayed': partial(
    'Codex does not speak the older SSE transport, so the launcher relays it. That leaves out OAuth sign-in.',
    `Nothing, unless it needs a sign-in. ${SSE_WITH_SIGN_IN}.`,
    { fixEditsSource: true },
  ),
  'mcp-websocket': manual(
    'Codex does not reach MCP servers over WebSocket.',
    "Use the server's HTTP address or a stdio bridge, and run `cc2codex apply`.",
    { fixEditsSource: true },
  ),
};
