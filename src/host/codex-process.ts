import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { UserError } from '../model/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../model/json.ts';
import { removeQuietly } from './staging.ts';

const ANSWER_MS = 60_000;
const EXIT_MS = 5_000;

/** Plugins, apps and analytics would use the network. The provider has no address, and is never asked anything. */
const OFFLINE = [
  'features.plugins=false',
  'features.apps=false',
  'analytics.enabled=false',
  'model_provider="cc2codex"',
  'model_providers.cc2codex={name="none",base_url="none:",wire_api="responses"}',
].flatMap((setting) => ['-c', setting]);

/** What Codex puts in its folder on its first start. */
const FIRST_START = ['installation_id', '.sandbox_migration', 'tmp', '.tmp', 'skills/.system'];

export interface Codex {
  /** Throws when Codex is not installed. */
  version(): string;
  /** Starts `codex app-server` for the length of `talk`. */
  serve<T>(talk: (server: AppServer) => Promise<T>): Promise<T>;
}

export interface AppServer {
  /** Rejects with Codex's own words. */
  request(method: string, params: JsonObject): Promise<Json>;
  notifications: JsonObject[];
}

interface Launch {
  program: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Runs the installed Codex on the user's own folder, and takes away what its start adds there. */
export async function withCodex<T>(cwd: string, codexHome: string, use: (codex: Codex) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), 'cc2codex-verify-'));
  const env = { ...process.env, CODEX_SQLITE_HOME: scratch, ...(!existsSync(codexHome) && { CODEX_HOME: scratch }) };
  const launch = { program: process.env.CODEX_BIN || 'codex', cwd, env };
  const absent = FIRST_START.map((name) => join(codexHome, name)).filter((path) => !existsSync(path));
  const skills = join(codexHome, 'skills');
  const hadSkills = existsSync(skills);
  try {
    return await use({ version: () => versionOf(launch), serve: (talk) => serve(launch, talk) });
  } finally {
    [scratch, ...absent].forEach(removeQuietly);
    try {
      if (!hadSkills) rmdirSync(skills);
    } catch {
      // Codex never made it, or somebody has put a skill there since.
    }
  }
}

function versionOf({ program, cwd, env }: Launch): string {
  const { stdout, error } = spawnSync(program, ['--version'], { cwd, env, encoding: 'utf8', timeout: ANSWER_MS });
  const fix = 'Install the Codex CLI so that `codex` is on PATH, or set CODEX_BIN to it.';
  if (error && 'code' in error && error.code === 'ENOENT') {
    throw new UserError(`Codex is not installed: ${program} was not found.`, fix);
  }
  const version = error ? undefined : /\d+\.\d+\.\d+[\w.+-]*/.exec(stdout)?.[0];
  if (version === undefined) throw new UserError(`\`${program} --version\` did not print a version.`, fix);
  return version;
}

async function serve<T>({ program, cwd, env }: Launch, talk: (server: AppServer) => Promise<T>): Promise<T> {
  const child = spawn(program, ['app-server', ...OFFLINE], { cwd, env });
  const waiting = new Map<Json | undefined, (answer: JsonObject) => void>();
  const notifications: JsonObject[] = [];
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-2000)));
  // A server that is gone is reported through `ended`.
  child.stdin.on('error', () => {});
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = messageIn(line);
    if (message.method === undefined) waiting.get(message.id)?.(message);
    else notifications.push(message);
  });
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve)).then((): JsonObject => ({
    error: { message: complaint.trim().split('\n').at(-1) || 'it stopped' },
  }));
  const send = (message: JsonObject): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);

  const request = async (method: string, params: JsonObject): Promise<Json> => {
    const id = waiting.size + 1;
    const answer = new Promise<JsonObject>((resolve) => {
      waiting.set(id, resolve);
      setTimeout(resolve, ANSWER_MS, { error: { message: 'no answer within a minute' } }).unref();
    });
    send({ id, method, params });
    const { result = null, error } = await Promise.race([answer, ended]);
    if (isJsonObject(error)) throw new Error(typeof error.message === 'string' ? error.message : 'it failed');
    return result;
  };

  try {
    await request('initialize', { clientInfo: { name: 'cc2codex', version: '1' } });
    send({ method: 'initialized' });
    return await talk({ request, notifications });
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

function messageIn(line: string): JsonObject {
  try {
    const message: unknown = JSON.parse(line);
    return isJsonObject(message) ? message : {};
  } catch {
    return {};
  }
}
