// The notes about settings and MCP servers.
import type { NoteCatalog } from './definition.ts';

const SSE_WITH_SIGN_IN =
  'Use the server\'s `"type": "http"` address if it has one. Otherwise define it with the `mcp-remote` bridge, which works in both tools';

export const SETTING_NOTES = {
  'setting-claude-only': {
    outcome: 'skipped',
    message: 'It configures Claude Code itself.',
  },
  'setting-model': {
    outcome: 'skipped',
    message: "It is about Claude's models. Codex's model stays as it is.",
  },
  'setting-sign-in': {
    outcome: 'skipped',
    message: "It is for signing in to Claude, so it stays out of Codex's config and shell.",
  },
  'setting-no-effect': {
    outcome: 'skipped',
    message: 'With this value it changes nothing in Claude either.',
  },
  'setting-overridden': {
    outcome: 'skipped',
    message: 'Another setting takes its place in Claude.',
  },
  'setting-unknown': {
    outcome: 'manual',
    message: 'cc2codex does not know this key.',
    fix: 'Check its spelling. If Claude uses it, look for a counterpart in `config.toml`.',
  },
  'setting-no-counterpart': {
    outcome: 'manual',
    message: "No key of Codex means the same, so Codex's own behaviour applies.",
    fix: 'If you rely on it, say what you want in `CLAUDE.md`, or set the nearest key in `config.toml`.',
  },
  'setting-program': {
    outcome: 'manual',
    message: 'Codex has no place where it would run this program.',
    fix: 'Run it yourself where you need it.',
  },
  'setting-key-taken': {
    outcome: 'manual',
    message: 'The Codex config has another value for this key. That is yours, and stays.',
    fix: "To use Claude's value, remove the key and run `cc2codex apply`.",
  },
  'setting-local-key': {
    outcome: 'manual',
    message: 'Codex has no config file for one person in one project.',
    fix: 'Pass it with `-c` when you start Codex.',
  },
  'setting-env-through-bash': {
    outcome: 'partial',
    message:
      "A local variable, or a token that must stay out of a dotfiles repository, reaches the model's commands through `BASH_ENV`, which zsh does not read.",
    fix: 'With zsh, or a `BASH_ENV` of your own, read our file from `~/.zshenv` or from that one.',
  },
  'setting-env-filtered': {
    outcome: 'partial',
    message: "`include_only` in `config.toml` keeps this variable from the model's shell. Hooks still get it.",
    fix: 'Add the name shown to `include_only` under `[shell_environment_policy]`.',
  },
  'setting-env-not-in-shell': {
    outcome: 'partial',
    message: "A local variable of this name reaches hooks and MCP servers, but not the model's commands.",
    fix: 'If commands need it, export it before you start Codex.',
  },
  'setting-excludes-shared': {
    outcome: 'partial',
    message: "It does not remove another scope's instructions in Codex, since that output is shared.",
    fix: 'Put the pattern in the settings of the scope that has the file, and run `cc2codex apply`.',
  },
  'setting-status-line': {
    outcome: 'manual',
    message: "Codex's status line is a list of built-in items, and runs no command.",
    fix: 'Choose items with `/statusline` in Codex, or set `tui.status_line` in `~/.codex/config.toml`.',
  },
  'setting-style-adds': {
    fixEditsSource: true,
    outcome: 'partial',
    message: "In Claude this style replaces the built-in coding guidance. In Codex it is added to Codex's own.",
    fix: 'If the two conflict, say in the style which wins.',
  },
  'setting-style-built-in': {
    outcome: 'partial',
    message: 'This style is built into Claude and has no file, so the model gets one sentence in its spirit.',
    fix: 'To choose the words, write a style in `.claude/output-styles/` and select it.',
  },
  'setting-style-missing': {
    outcome: 'manual',
    message:
      'This scope has no output style of that name. Only a person who has it in another scope gets it, after their own `apply` in the project.',
    fix: "Put the style's file in this scope's `output-styles/`, and run `cc2codex apply`.",
  },
  'setting-style-unused': {
    outcome: 'skipped',
    message: "This scope's `outputStyle` does not select it. Codex has no style picker.",
  },
  'setting-mcp-timeout': {
    outcome: 'partial',
    message: "Codex sets timeouts server by server, so only this scope's servers get it.",
    fix: 'For the servers of another scope, set it there too.',
  },
  'setting-token-for-server': {
    outcome: 'partial',
    concern: 'person',
    message:
      'Codex looks for this variable in its own environment, so these servers may fail to start. You get a working copy of each, named `<server>-local`.',
    fix: 'To have one server, export the variable in your shell, take it out of the settings and run `cc2codex apply`.',
  },
  'setting-server-approval': {
    outcome: 'skipped',
    message: "Codex has no approval for each server: trusting the project starts the project's servers.",
  },
  'setting-server-still-starts': {
    outcome: 'partial',
    message: 'Codex cannot switch a shared server off for one project. It starts, and the runtime refuses its tools.',
    fix: 'To keep it from starting, run Codex with `-c mcp_servers.NAME.enabled=false`.',
  },
  'setting-mode-ordinary': {
    outcome: 'skipped',
    message:
      "Codex's own approvals apply: in a trusted project it edits files and runs sandboxed commands without asking.",
  },
  'setting-mode-looser': {
    outcome: 'manual',
    message: 'This mode skips approvals in Claude. That is never granted for you, so Codex still asks.',
    fix: 'To loosen Codex, choose a level with `/permissions` there.',
  },
  'setting-mode-stricter': {
    outcome: 'manual',
    concern: 'guard',
    message:
      'This mode keeps Claude from changing things unasked. In a trusted project, Codex edits and runs commands.',
    fix: "Make Codex's sandbox read-only in `config.toml`.",
  },
  'setting-directories': {
    outcome: 'manual',
    message: 'Codex can read these folders. Writing there is never granted for you, so it asks first.',
    fix: 'Start Codex with `--add-dir`, or list them in `writable_roots` under `[sandbox_workspace_write]`.',
  },
  'setting-sandbox': {
    outcome: 'manual',
    concern: 'guard',
    message:
      "Codex's own sandbox applies instead. By default it has no network and writes only to the workspace, but it reads every file. With `allowUnsandboxedCommands: false`, no grant or hook lets a command leave it, but you still can.",
    fix: 'To deny reads or allow hosts, define a profile under `[permissions]` in `config.toml`.',
  },
  'setting-never-asks': {
    outcome: 'partial',
    message:
      'Each question that Codex would ask about a call becomes a refusal. What its sandbox lets through still runs, since Codex does not ask about that, and an allow rule counts only once it is granted.',
    fix: 'To let your allow rules answer, run `cc2codex apply --grant`.',
  },
  'setting-policy': {
    outcome: 'manual',
    concern: 'guard',
    message: 'This limit on what Claude may be set to do is not enforced in Codex.',
    fix: "An administrator can set such limits in Codex's `requirements.toml`.",
  },

  // MCP servers
  'mcp-environment': {
    isGeneral: true,
    fixEditsSource: true,
    message:
      'Claude hands a server its whole environment. Codex hands it only basics such as `PATH`, and the variables that its definition names.',
    fix: 'If it reads another one, add `"NAME": "${NAME}"` to its `env` and run `cc2codex apply`.',
  },
  'mcp-sign-in': {
    isGeneral: true,
    message: 'Codex keeps its own sign-ins.',
    fix: 'If the server asks for one, each person signs in once, with `codex mcp login`.',
  },
  'mcp-disabled': {
    outcome: 'skipped',
    message: 'The Claude settings switch this server off.',
  },
  'mcp-unapproved': {
    concern: 'person',
    message:
      '`enabledMcpjsonServers` leaves it out, so Claude asks each person first. Codex starts it once the project is trusted.',
    fix: 'To keep it off, add it to `disabledMcpjsonServers` and run `cc2codex apply`.',
  },
  'mcp-already-there': {
    message: 'The Codex config already has this server. That table is yours and stays as it is.',
  },
  'mcp-name-taken': {
    outcome: 'manual',
    message: 'The Codex config defines a server of this name in another way. That table is yours and stays.',
    fix: 'Rename or remove that table, then run `cc2codex apply`.',
  },
  'mcp-renamed': {
    outcome: 'partial',
    message:
      'Codex would merge it with another server of its name, here or in another project. So it and its tools have a new name.',
    fix: 'Use the new name in prompts. Hooks and permission rules follow it by themselves.',
  },
  'mcp-keys-dropped': {
    message: 'These keys of its definition have no counterpart in Codex.',
  },
  'mcp-bridged': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'Codex cannot expand a URL or tie a server to one project, so the launcher relays it. That leaves out OAuth sign-in.',
    fix: 'If it needs a sign-in, define it with a plain URL in user or project scope, and run `cc2codex apply`.',
  },
  'mcp-oauth-bridged': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex signs in only to a server that it reaches by itself, and this one needs the launcher.',
    fix: 'Define it in user or project scope, with no variable in its URL or headers, and run `cc2codex apply`.',
  },
  'mcp-sse': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex does not speak the older SSE transport, and the relay that does cannot sign in with OAuth.',
    fix: `${SSE_WITH_SIGN_IN}, and run \`cc2codex apply\`.`,
  },
  'mcp-sse-relayed': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'Codex does not speak the older SSE transport, so the launcher relays it. That leaves out OAuth sign-in.',
    fix: `Nothing, unless it needs a sign-in. ${SSE_WITH_SIGN_IN}.`,
  },
  'mcp-websocket': {
    fixEditsSource: true,
    outcome: 'manual',
    message: 'Codex does not reach MCP servers over WebSocket.',
    fix: "Use the server's HTTP address or a stdio bridge, and run `cc2codex apply`.",
  },
} satisfies NoteCatalog;
