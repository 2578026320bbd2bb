import { once } from 'node:events';
// Node's own `spawn` does not start `npx.cmd` or another batch file on Windows.
import spawn from 'cross-spawn';
import type { Launch } from '../../model/table/servers.ts';
import type { ServerContext } from './server.ts';

/** The server inherits Codex's pipes, so nothing passes through here. It rejects only when the server cannot start. */
export async function runStdio(
  { command, args, env: own }: Extract<Launch, { type: 'stdio' }>,
  { cwd, env, expand }: ServerContext,
): Promise<void> {
  const added = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, expand(value)]));
  const child = spawn(expand(command), args.map(expand), { cwd, env: { ...env, ...added }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? 1;
}
