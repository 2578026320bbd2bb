import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { manifestIn, ROOT } from './packages.mjs';

/**
 * The licence of each package that has a file in a bundle.
 * @param {string[]} bundledFiles
 * @returns {string}
 */
export function thirdPartyNotices(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].map((relative) => {
    const folder = resolve(ROOT, relative);
    const { name, version } = manifestIn(folder);
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence file.`);
    return `${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`;
  });
  return notices.sort().join(`\n${'-'.repeat(80)}\n\n`);
}
