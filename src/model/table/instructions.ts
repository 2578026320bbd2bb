/** Text that the runtime gives the model: at the start, unless `folder` or `paths` hold it back. */
export interface TableInstruction {
  /** The source path with links resolved. Absent for a paragraph of our own. */
  file?: string;
  /** The project folder whose files bring it in. */
  folder?: string;
  /** Gitignore-style patterns, from `folder` or the project, for the files that bring it in. */
  paths?: string[];
  /** One line an element, so that a change is a small diff. Absent for a file that is read in place. */
  lines?: string[];
  /** Never stored. For a file that has no row: `apply` put it into an `AGENTS.md`, or it has changed or come since. */
  live?: 'held' | 'edited' | 'new';
  /** Never stored. For a file of a repository that is not converted: the folder that no link or import may leave. */
  within?: string;
  /** It lists the skills of this package, which Codex lists itself when it starts there. */
  package?: string;
}

/** One of Claude's instruction files, whichever way its text reaches the model. */
export interface InstructionFile extends Pick<TableInstruction, 'folder' | 'paths'> {
  file: string;
  /** The file that imports it. */
  importedBy?: string;
}

/** The files that an instruction is for, as Markdown. Absent when it always applies. */
export function reachOf({ folder, paths }: TableInstruction): string | undefined {
  const matching = paths && `matching ${paths.map((pattern) => `\`${pattern}\``).join(', ')}`;
  const below = folder && `under \`${folder}/\``;
  return matching || below ? ['files', matching, below].filter(Boolean).join(' ') : undefined;
}

/** A file's text under its name, which is how the model ties an `@path` to what it imports. */
export function sectionOf(instruction: TableInstruction, text: string): string {
  if (instruction.file === undefined) return text;
  const reach = reachOf(instruction);
  return `Contents of ${instruction.file}${reach ? `, for ${reach}` : ''}:\n\n${text}`;
}

export function replacementOf(instruction: TableInstruction, text: string): string {
  const lead = `${instruction.file} has changed. What follows replaces any earlier text of that file, also in AGENTS.md.`;
  return `${lead}\n\n${sectionOf(instruction, text || '(It is now empty.)')}`;
}

/** The files that have a section in this text. */
export function filesWithSection(text: string): string[] {
  return [...text.matchAll(/^Contents of (.+):\r?$/gm)].map(([, file = '']) => file);
}

/** Tests whether `whole` has all the lines of a text, in order. Comments and spacing do not count: Claude drops some. */
export function holderOf(whole: string): (text: string) => boolean {
  const lines = bareLines(whole);
  return (text) => {
    const wanted = bareLines(text);
    return wanted.trim() !== '' && lines.includes(wanted);
  };
}

function bareLines(text: string): string {
  const [first = '', ...rest] = text.split('<!--');
  const kept = rest.map((part) => (part.includes('-->') ? part.slice(part.indexOf('-->') + 3) : `<!--${part}`));
  const lines = [first, ...kept].join('').split('\n');
  const filled = lines.map((line) => line.trim()).filter(Boolean);
  return `\n${filled.join('\n')}\n`;
}
