/**
 * Stands in for `string-width` in the bundle. The real one loads Unicode tables, which takes a fifth of an everyday
 * `apply`, and only the help uses it. Our help is ASCII.
 * @param {string} text
 * @returns {number}
 */
export default function asciiWidth(text) {
  return text.length;
}
