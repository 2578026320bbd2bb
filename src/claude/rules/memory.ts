// The notes that Claude keeps for itself: a folder of Markdown files, of which only the index is loaded.

export const MEMORY_INDEX = 'MEMORY.md';
const MAX_LINES = 200;
const MAX_LENGTH = 25_000;

/** `settingAt` gives the strongest value of a dotted key. The switch holds for agents' memories too. */
export function isMemoryOff(settingAt: (key: string) => string | undefined): boolean {
  const isDisabled = /^(?:1|true|yes|on)$/i.test(settingAt('env.CLAUDE_CODE_DISABLE_AUTO_MEMORY') ?? '');
  return isDisabled || settingAt('autoMemoryEnabled') === 'false';
}

/** The part of an index that Claude loads: no frontmatter, no block comments, and whole lines up to its limits. */
export function loadedIndex(file: string): { text: string; isCut: boolean } {
  const whole = file
    .replace(/^\uFEFF|\r(?=\n)/g, '')
    .replace(/^---\n[^]*?\n---(?:\n|$)/, '')
    .replace(/^<!--[^]*?-->\n?/gm, '')
    .trim();
  const lines = whole.split('\n').slice(0, MAX_LINES).join('\n');
  const lastBreak = lines.lastIndexOf('\n', MAX_LENGTH);
  const text = lines.length <= MAX_LENGTH ? lines : lines.slice(0, lastBreak > 0 ? lastBreak : MAX_LENGTH);
  return { text, isCut: text !== whole };
}
