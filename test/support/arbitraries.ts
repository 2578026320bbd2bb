import fc from 'fast-check';

/** Texts made of up to `maxLength` of the pieces. */
export const textOf = (pieces, maxLength = 12, minLength = 0) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength }).map((parts) => parts.join(''));
