// A process and its children, on Linux and where there is `ps`.
import { namesIn, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';

export interface ListedProcess {
  pid: number;
  /** Only Linux shows where each ends. Elsewhere these are their words. */
  args: string[];
}

export async function familyOf(head: number): Promise<ListedProcess[]> {
  const belongs = (...ids: (string | undefined)[]): boolean => ids.includes(String(head));
  if (process.platform === 'linux') {
    return namesIn('/proc')
      .filter((pid) => /^\d+$/.test(pid) && belongs(pid, /.*\) \S (\d+)/s.exec(textAt(`/proc/${pid}/stat`) ?? '')?.[1]))
      .map((pid) => ({ pid: Number(pid), args: textAt(`/proc/${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [] }));
  }
  const { execFileSync } = await import('node:child_process');
  const listing = attempt(() =>
    execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8', maxBuffer: Infinity }),
  );
  return (listing ?? '').split('\n').flatMap((line) => {
    const [pid, parent, ...args] = line.trim().split(/\s+/);
    return belongs(pid, parent) ? { pid: Number(pid), args } : [];
  });
}
