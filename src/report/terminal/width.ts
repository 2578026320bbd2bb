import stringWidth from 'string-width';

/** Colours, line ends and tabs. */
const UNSEEN = /\x1b\[\d+m|[\n\t]/g;
const NOT_PLAIN = /[^ -~…→]/;

/** The columns that a text takes. Plain text is measured without the package, which is slow to load. */
export default function widthOf(text: string): number {
  const bare = text.replace(UNSEEN, '');
  return NOT_PLAIN.test(bare) ? stringWidth(text) : bare.length;
}
