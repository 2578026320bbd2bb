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
