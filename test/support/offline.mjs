// Runs a command in a network namespace that has only loopback, with or without root. Where the system offers none,
// the command runs as it is: the drivers give both CLIs a loopback model and switch their other traffic off.
import { spawnSync } from 'node:child_process';

const enter = ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', '_'];
// The inner user namespace gives the caller's own id back, so that nothing runs as a stand-in for root.
const asCaller = ['unshare', `--map-user=${process.getuid()}`, `--map-group=${process.getgid()}`];
const prefixes = [
  ['unshare', '-n', ...enter],
  ['unshare', '-rn', ...enter, ...asCaller],
];
const prefix = prefixes.find(([program, ...args]) => spawnSync(program, [...args, 'true']).status === 0) ?? [];
const [program, ...args] = [...prefix, ...process.argv.slice(2)];
const { status, error } = spawnSync(program, args, { stdio: 'inherit' });
if (error) throw error;
process.exitCode = status ?? 1;
