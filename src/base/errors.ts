const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'its path is too long',
  ENOENT: 'it is gone, or its name is not UTF-8',
};

/** A failure that the user can mend. The CLI prints its message and fix, with no stack trace, and exits 1. */
export class UserError extends Error {
  readonly fix: string | undefined;

  constructor(message: string, fix?: string) {
    super(message);
    this.fix = fix;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Node's own message holds an absolute path, which must not reach a committed report. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  return SYSTEM_CAUSES[code] ?? `the system reports ${code}`;
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : 'an unknown error';
}

/** Undefined when `look` throws. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
