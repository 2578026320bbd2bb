import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { manifestIn, ROOT } from './packages.mjs';

const RULE = `\n${'-'.repeat(80)}\n\n`;

/** @param {string[]} bundledFiles */
function packagesOf(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packages = [...folders].map((relative) => {
    const folder = resolve(ROOT, relative);
    const { name, version, license } = manifestIn(folder);
    const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
    if (!file) throw new Error(`${name} has no licence file.`);
    return { title: `${name} ${version}`, license, text: readFileSync(join(folder, file), 'utf8').trim() };
  });
  return packages.sort((a, b) => (a.title < b.title ? -1 : 1));
}

/**
 * One line for each package that has a file in a bundle.
 * @param {string[]} bundledFiles
 * @returns {string[]}
 */
export function packageList(bundledFiles) {
  return packagesOf(bundledFiles).map(({ title, license }) => `${title} (${license})`);
}

/**
 * The licence of each of those packages.
 * @param {string[]} bundledFiles
 * @returns {string}
 */
export function thirdPartyNotices(bundledFiles) {
  return packagesOf(bundledFiles)
    .map(({ title, text }) => `${title}\n\n${text}\n`)
    .join(RULE);
}

/**
 * Those and our own, for a program that travels without the package.
 * @param {string[]} bundledFiles
 * @returns {string}
 */
export function licenceTexts(bundledFiles) {
  const own = `cc2codex\n\n${readFileSync(join(ROOT, 'LICENSE'), 'utf8')}`;
  return [own, thirdPartyNotices(bundledFiles)].filter(Boolean).join(RULE);
}
