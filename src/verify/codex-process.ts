// Runs the installed Codex's app server, offline, and leaves the user's Codex folder as it was.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { sync as spawnSync } from 'cross-spawn';
import { askCodexVersion } from '../base/codex-version.ts';
import { once } from '../base/collections.ts';
import { removeQuietly } from '../base/disk.ts';
import { attempt, UserError } from '../base/errors.ts';
import { parsedJson, isJsonObject, objectAt, textField, type Json, type JsonObject } from '../base/json.ts';
import { SESSIONS_FOLDER, STATE_FOLDER } from '../model/protocol.ts';

export const CODEX_PROGRAM = process.env.CODEX_BIN || 'codex';
const ANSWER_MS = 60_000;
const EXIT_MS = 5_000;

/** Plugins, apps and telemetry would use the network. The provider has no address, and is never asked anything. */
const OFFLINE = [
  'features.plugins=false',
  'features.apps=false',
  'analytics.enabled=false',
  'otel={exporter="none",trace_exporter="none",metrics_exporter="none"}',
  'model_provider="cc2codex"',
  'model_providers.cc2codex={name="none",base_url="none:",wire_api="responses"}',
].flatMap((setting) => ['-c', setting]);

/** What Codex, and the runtime under it, put in its folder on their first start. */
const FIRST_START = [
  'installation_id',
  '.sandbox_migration',
  'tmp',
  '.tmp',
  'skills/.system',
  `${STATE_FOLDER}/.gitignore`,
];
/** The folders around those, innermost first. */
const FIRST_FOLDERS = ['skills', SESSIONS_FOLDER, STATE_FOLDER, dirname(STATE_FOLDER)];

export interface AppServer {
  /** Rejects with Codex's own words. */
  request(method: string, params: JsonObject): Promise<Json>;
  /** Resolves with the next notification of this method whose parameters pass the test. */
  notified(method: string, test: (params: JsonObject) => boolean): Promise<Json>;
  notifications: JsonObject[];
}

type Talk<T> = (server: AppServer) => Promise<T>;

/** Throws when Codex is not installed. */
export function installedVersion(cwd: string): string {
  const { version, isMissing } = askCodexVersion(spawnSync, CODEX_PROGRAM, cwd);
  const fix = 'Install the Codex CLI so that `codex` is on PATH, or set CODEX_BIN to it.';
  if (isMissing) throw new UserError(`Codex is not installed: ${CODEX_PROGRAM} was not found.`, fix);
  if (version === undefined) throw new UserError(`\`${CODEX_PROGRAM} --version\` did not print a version.`, fix);
  return version;
}

/** One for all projects, since Codex spends half of its start on making its databases there. */
const scratchFolder = once(() => {
  const folder = mkdtempSync(join(tmpdir(), 'cc2codex-verify-'));
  process.on('exit', () => removeQuietly(folder));
  return folder;
});

/** Runs `codex app-server` on the user's own folder for the length of `talk`, and takes away what it adds there. */
export async function withAppServer<T>(cwd: string, codexHome: string, talk: Talk<T>): Promise<T> {
  const scratch = scratchFolder();
  // The drill's model is on loopback, which a proxy would not reach.
  const direct = [process.env.no_proxy ?? process.env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  const env = {
    ...process.env,
    NO_PROXY: direct,
    no_proxy: direct,
    CODEX_SQLITE_HOME: scratch,
    ...(!existsSync(codexHome) && { CODEX_HOME: scratch }),
  };
  const inHome = (name: string): string => join(codexHome, name);
  const before = [...FIRST_START, ...FIRST_FOLDERS].filter((name) => existsSync(inHome(name)));
  const added = (names: string[]): string[] => names.filter((name) => !before.includes(name)).map(inHome);
  const notifications: JsonObject[] = [];
  try {
    return await serveApp(spawn(CODEX_PROGRAM, ['app-server', ...OFFLINE], { cwd, env }), notifications, talk);
  } finally {
    [...added(FIRST_START), ...notifications.flatMap(threadState).map(inHome)].forEach(removeQuietly);
    // One stays if somebody has put a file there since.
    for (const folder of added(FIRST_FOLDERS)) attempt(() => rmdirSync(folder));
  }
}

async function serveApp<T>(
  child: ChildProcessWithoutNullStreams,
  notifications: JsonObject[],
  talk: Talk<T>,
): Promise<T> {
  const listeners = new Set<(message: JsonObject) => void>();
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-2000)));
  // A server that is gone is reported through `ended`.
  child.stdin.on('error', () => {});
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = objectAt(parsedJson(line));
    if (message.method !== undefined) notifications.push(message);
    for (const listener of listeners) listener(message);
  });
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve)).then((): JsonObject => ({
    error: { message: complaint.trim().split('\n').at(-1) || 'it stopped' },
  }));
  const send = (message: JsonObject): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);

  const next = async (test: (message: JsonObject) => boolean): Promise<Json> => {
    const found = new Promise<JsonObject>((resolve) => {
      listeners.add((message) => test(message) && resolve(message));
      setTimeout(resolve, ANSWER_MS, { error: { message: 'no answer within a minute' } }).unref();
    });
    const { result, params = null, error } = await Promise.race([found, ended]);
    if (isJsonObject(error)) throw new Error(typeof error.message === 'string' ? error.message : 'it failed');
    return result ?? params;
  };
  const request: AppServer['request'] = (method, params) => {
    const id = listeners.size + 1;
    send({ id, method, params });
    return next((message) => message.id === id && message.method === undefined);
  };
  const notified: AppServer['notified'] = (name, test) =>
    next(({ method, params }) => method === name && isJsonObject(params) && test(params));

  try {
    await request('initialize', { clientInfo: { name: 'cc2codex', version: '1' } });
    send({ method: 'initialized' });
    return await talk({ request, notified, notifications });
  } finally {
    child.stdin.end();
    const timer = setTimeout(() => {
      child.kill();
      child.stdout.destroy();
      child.stderr.destroy();
    }, EXIT_MS);
    await ended;
    clearTimeout(timer);
  }
}

/** The folder with what the runtime has noted about a conversation that was started here. */
function threadState({ method, params }: JsonObject): string[] {
  const id = textField(objectAt(params, 'thread'), 'id');
  return method === 'thread/started' && /^[\w-]+$/.test(id) ? [join(SESSIONS_FOLDER, id)] : [];
}

/** Codex's own words, cut to the line that names the cause. */
export function quoted(complaint: string): string {
  const line = (complaint.trim().split('\n')[0] ?? '').replace(/\.$/, '');
  return line.length > 300 ? `${line.slice(0, 300)}…` : line;
}
