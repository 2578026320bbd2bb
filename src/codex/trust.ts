// How Codex records trust in projects and hooks, and what that trust can switch on.
import { hash } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject } from '../base/json.ts';
import { describeCodexEvent } from '../model/hooks.ts';
import type { Handler, PlacedHandler } from './hooks-file.ts';
import { canonicalJson } from './json.ts';
import { valueAt } from './toml.ts';

const DEFAULT_CONTEXT_LIMIT = 2500;

/** The key of the user's `config.toml` that says whether a project is trusted. */
export function projectTrustKey(folder: string): string[] {
  return ['projects', folder, 'trust_level'];
}

/** The table of the user's `config.toml` that holds a handler's `trusted_hash` and `enabled`. */
export function hookStateKey(hooksFile: string, { event, group, index }: PlacedHandler): string[] {
  return ['hooks', 'state', `${hooksFile}:${snakeCase(event)}:${group}:${index}`];
}

/** What Codex compares `trusted_hash` with: a hash of the handler with its defaults filled in, and with the command that runs on this system. */
export function trustHash(handler: Handler, isWindows: boolean = false): string {
  const { event, matcher } = handler;
  const identity = {
    event_name: snakeCase(event),
    hooks: [effectiveFields(handler, isWindows)],
    matcher: describeCodexEvent(event).ignoresMatcher ? undefined : matcher,
  };
  return `sha256:${hash('sha256', canonicalJson(identity))}`;
}

/** For the person who is to trust it: its command on this system, or all of a handler that has none. */
export function whatRuns({ fields }: Handler, isWindows: boolean = false): string {
  const command = commandOn(fields, isWindows);
  return fields.type === 'command' && typeof command === 'string' ? command : JSON.stringify(fields);
}

function commandOn({ command, commandWindows }: JsonObject, isWindows: boolean): Json | undefined {
  return (isWindows ? commandWindows : undefined) ?? command;
}

function effectiveFields({ event, fields }: Handler, isWindows: boolean): JsonObject {
  const { type, statusMessage, onFailure, additionalContextLimit: limit } = fields;
  const { isHurried, takesContext } = describeCodexEvent(event);
  const [usual, longest] = isHurried ? [1, 3] : [600, Infinity];
  const timeout = Math.min(Math.max(Number(fields.timeout ?? usual), 1), longest);
  const common = { type, timeout, statusMessage, onFailure };
  if (type === 'mcp_tool')
    return { ...common, server: fields.server, tool: fields.tool, input: hashedInput(fields.input ?? {}) };
  const additionalContextLimit = takesContext && limit !== DEFAULT_CONTEXT_LIMIT ? limit : undefined;
  const command = commandOn(fields, isWindows);
  return { ...common, command, async: fields.async ?? false, additionalContextLimit };
}

/** Codex's JSON library wraps each number of a free-form value, and the wrapper ends up in the hash. */
function hashedInput(value: Json): Json {
  if (typeof value === 'number') return { '$serde_json::private::Number': JSON.stringify(value) };
  if (Array.isArray(value)) return value.map(hashedInput);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, hashedInput(child ?? null)]));
}

function snakeCase(event: string): string {
  return event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
}

/** Root keys that decide what Codex may do without asking. We never write them, and trust none that others wrote. */
export const PERMISSION_KEYS = [
  'approval_policy',
  'approvals_reviewer',
  'default_permissions',
  'permissions',
  'sandbox_mode',
  'sandbox_workspace_write',
];

/** Keys of an MCP server that can only hold it back. */
export const HARMLESS_SERVER_KEYS = new Set([
  'disabled_tools',
  'enabled_tools',
  'startup_timeout_sec',
  'tool_timeout_sec',
]);

/** The feature's name, then its older one. The first wins in whichever layer it stands. */
const FEATURE_NAMES = ['hooks', 'codex_hooks'];

/** The layer and key that switch Codex's hooks off, if any does. `layers` are strongest first. */
export function hooksSwitchedOff<Layer extends { config: JsonObject }>(
  layers: Layer[],
): { layer: Layer; key: string } | undefined {
  const [deciding] = FEATURE_NAMES.flatMap((name) =>
    layers.map((layer) => ({ layer, key: `features.${name}`, value: valueAt(layer.config, ['features', name]) })),
  ).filter(({ value }) => typeof value === 'boolean');
  return deciding?.value === false ? deciding : undefined;
}
