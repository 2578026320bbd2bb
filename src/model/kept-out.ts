/** Why a file may not be copied to where others get it. */
const REASONS = {
  ignored: 'ignored',
  hidden: 'changed under skip-worktree or assume-unchanged',
  encrypted: 'encrypted by a git filter',
  linked: 'a link to what is not shared',
  personal: 'personal',
  credential: 'a credential',
};

export interface Credential {
  line: number;
  /** Absent where only the file's name tells. */
  value?: string;
  /** A name for the variable that could take its place. */
  variable: string;
}

export interface Objection {
  reason: keyof typeof REASONS;
  credentials?: Credential[];
}

/** A file or folder that a copy lacks. Of a hidden one, the copy has the version that git has. */
export interface KeptOut extends Objection {
  path: string;
}

/** What one reading kept from the project's output. Paths of a plugin's files are from the plugin's folder. */
export interface Withheld {
  sources: KeptOut[];
  plugins: {
    name: string;
    files: KeptOut[];
    /** Who has those files: this person's own copy, the only copy that there is, or none that this run writes. */
    personalCopy: 'beside' | 'only' | 'none';
  }[];
}

export function describeKeptOut({ path, reason, credentials = [] }: KeptOut): string {
  const line = credentials.find(({ value }) => value !== undefined)?.line;
  return `${path}${line ? `:${line}` : ''} (${REASONS[reason]})`;
}

/** For a file that something cannot work without: where the fault is, and how to mend it. */
export function describeNeeded({ path, reason, credentials = [] }: KeptOut): string[] {
  if (credentials.length === 0) return [`${path} is needed, and cannot be shared: it is ${REASONS[reason]}.`];
  return credentials.map(
    ({ line, variable }) => `${path}:${line} holds a credential. Write \${${variable}} in its place.`,
  );
}
