/**
 * Stands in for `string-width` in the bundle. yargs lays out the help on every run, and the real one first loads
 * Unicode tables, which takes a fifth of an everyday `apply`. Our help is ASCII.
 * @param {string} text
 * @returns {number}
 */
export default function asciiWidth(text) {
  return text.length;
}
