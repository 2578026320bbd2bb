/**
 * Whether `text` is the pattern's parts, in order, with anything between them. In a part, `anyCharacter` stands for
 * one character. It never backtracks, as a regular expression with many stars would for minutes.
 */
export function matchesParts(parts: string[], text: string, anyCharacter?: string): boolean {
  const fitsAt = (part: string, at: number): boolean => {
    let length = 0;
    while (length < part.length && (part[length] === text[at + length] || part[length] === anyCharacter)) length++;
    return length === part.length && at + length <= text.length;
  };
  const [first = '', ...middle] = parts;
  const last = middle.pop();
  if (!fitsAt(first, 0)) return false;
  if (last === undefined) return text.length === first.length;
  let position = first.length;
  for (const part of middle) {
    while (position < text.length && !fitsAt(part, position)) position++;
    position += part.length;
  }
  return text.length - last.length >= position && fitsAt(last, text.length - last.length);
}

/** `*` stands for any text. */
export function matchesWildcard(pattern: string, text: string, anyCharacter?: string): boolean {
  return matchesParts(pattern.split('*'), text, anyCharacter);
}

/** `a.{js,ts}` as `a.js` and `a.ts`, in the order written. Undefined when that makes more than `limit` texts. */
export function expandBraces(patterns: string[], limit: number): string[] | undefined {
  const pending = [...patterns].reverse();
  const done: string[] = [];
  for (let text = pending.pop(), steps = 0; text !== undefined; text = pending.pop()) {
    const list = /\{([^{}]+)\}/.exec(text);
    if (!list) done.push(text);
    else
      for (const choice of (list[1] ?? '').split(',').reverse())
        pending.push(text.replace(list[0], () => choice.trim()));
    if (done.length > limit || ++steps > 2 * limit) return undefined;
  }
  return done;
}
