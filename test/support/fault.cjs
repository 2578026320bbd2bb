// Preloaded into the CLI to make its Nth change to the disk go wrong. FAULT is `N:kill`, `N:tear` (half is written,
// then the process dies) or `N:<error code>`. Only changes below FAULT_ROOT count. FAULT=0 prints how many there are.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const [at, fault] = process.env.FAULT.split(':');
const CHANGES = ['writeFileSync', 'appendFileSync', 'mkdirSync', 'renameSync', 'rmSync', 'rmdirSync'];
const seen = [];
let isInside = false;
const counts = (path) => !isInside && (typeof path !== 'string' || path.startsWith(process.env.FAULT_ROOT));

function faultyError() {
  if (fault === 'kill' || fault === 'tear') process.kill(process.pid, 'SIGKILL');
  return Object.assign(new Error(fault), { code: fault });
}

for (const name of CHANGES) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (!counts(path)) return real(path, ...rest);
    isInside = true;
    try {
      if (seen.push(name) === Number(at)) {
        if (fault !== 'kill' && name.endsWith('FileSync')) real(path, rest[0].slice(0, rest[0].length / 2), rest[1]);
        throw faultyError();
      }
      return real(path, ...rest);
    } finally {
      isInside = false;
    }
  };
}
syncBuiltinESMExports();
if (at === '0') process.on('exit', () => fs.writeSync(2, JSON.stringify(seen)));
