import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Launch } from '../../model/table/servers.ts';
import type { Surroundings } from './server.ts';

/** The server inherits Codex's pipes, so nothing passes through here. It rejects only when the server cannot start. */
export async function runStdio(
  { command, args, env: own }: Extract<Launch, { type: 'stdio' }>,
  { cwd, env, expand }: Surroundings,
): Promise<void> {
  const added = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, expand(value)]));
  const child = spawn(expand(command), args.map(expand), { cwd, env: { ...env, ...added }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? 1;
}
