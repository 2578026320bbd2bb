// `npm test` plays a sample of each long sweep. The matrix plays the files of test/cli and
// test/property that import this again, with every case.
const isSampled = process.env.QUICK_TESTS !== undefined;

/** Every nth case, counted from the last. */
export const sample = (cases, nth = 4) =>
  isSampled ? cases.filter((_, index) => (cases.length - 1 - index) % nth === 0) : cases;

/** How many inputs a slow property draws. */
export const draws = (count) => (isSampled ? count / 4 : count);
