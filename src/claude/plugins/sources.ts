// What a source holds, for `plugin add` and `plugin update`. It follows a marketplace into other repositories.
import { isAbsolute, join, posix, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { applying, cached } from '../../base/collections.ts';
import { realPathOf, statOf } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import type { Fetched, Remote } from '../../base/fetch.ts';
import { nonEmptyText } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import type { PluginLocation, PluginOrigin } from '../../model/added-plugins.ts';
import { CLAUDE_MANIFEST } from '../../model/bundle.ts';
import type { Places } from '../../model/places.ts';
import { pluginFolderName } from '../../model/table/parts.ts';
import { readJson } from '../source/files.ts';
import { find, Reading, type Origin } from '../source/reading.ts';
import { type Address, addressOf, listedAddress, withoutPassword } from './addresses.ts';
import { folderOrigin, offeredIn, type OfferedPlugin } from './catalog.ts';
import { dependenciesOf } from './load.ts';

/** Checks the commit out into a folder that does not exist yet. */
type Fetch = (remote: Remote, folder: string) => Fetched;

/** The plugins that one source offers. */
export interface Offer {
  plugins: { name: string; description?: string }[];
  /** It may fetch another repository. */
  locate(name: string): PluginLocation;
}

/** The sources of one run. Each repository is fetched once, into `scratch`. */
export class PluginSources {
  readonly #origin: Origin;
  readonly #scratch: string;
  readonly #fetch: Fetch;
  readonly #checkouts = new Map<string, { top: string; commit: string; shown: string }>();

  constructor(places: Places, scratch: string, fetch: Fetch) {
    this.#origin = new Reading({ ...places, project: undefined }).user;
    this.#scratch = scratch;
    this.#fetch = fetch;
  }

  /** A folder is absolute. With a `ref` it is fetched like any repository. */
  open({ source, ref }: PluginOrigin): Offer {
    const address = isAbsolute(source) ? ref !== undefined && { url: pathToFileURL(source).href } : addressOf(source);
    if (address === undefined) throw new UserError(`${withoutPassword(source)} is not a git URL or owner/repo.`);
    const place = address ? this.#checkout({ ...address, ref: ref ?? address.ref }) : undefined;
    const folder = place?.folder ?? source;
    if (!statOf(folder)?.isDirectory()) throw new UserError(`${source} is not a folder.`);
    const origin = {
      source: withoutPassword(source),
      ref,
      commit: place?.commit ?? folderOrigin(this.#origin, folder).commit,
    };

    const { own, others } = offeredIn(this.#origin, folder);
    const offered = applying<OfferedPlugin>(own, ...others);
    const plugins = offered.flatMap(({ name, marketplaceRecord }) =>
      name === undefined ? [] : { name, description: nonEmptyText(marketplaceRecord.description) },
    );
    const locate = (name: string): PluginLocation => {
      const { marketplaceRecord = {}, folder: inside, marketplace } = offered.find((one) => one.name === name) ?? {};
      const found = inside ? { folder: inside, marketplace } : this.#checkout(listedAddress(name, marketplaceRecord));
      if (!statOf(found.folder)?.isDirectory())
        throw new UserError(`${name} is listed in ${found.folder}, which is no folder.`);
      const commit = 'commit' in found ? found.commit : origin.commit;
      return { name, marketplaceRecord, ...found, origin: { ...origin, commit } };
    };
    return { plugins, locate };
  }

  /** The names of the plugins that this one needs. */
  dependenciesOf({ folder, marketplaceRecord }: PluginLocation): string[] {
    const manifest = readJson(find(this.#origin, folder, CLAUDE_MANIFEST), 'plugin')?.value ?? {};
    return [manifest, marketplaceRecord].flatMap(dependenciesOf);
  }

  /** A message with the address of each repository in place of its scratch folder. */
  shown(message: string): string {
    return [...this.#checkouts.values()].reduce((text, { top, shown }) => text.replaceAll(top, () => shown), message);
  }

  #checkout({ url, ref, path = '.' }: Address): { folder: string; commit: string } {
    const shown = withoutPassword(url);
    const { top, commit } = cached(this.#checkouts, `${url} ${ref}`, () => {
      // A plugin with no manifest is named after its folder.
      const name = pluginFolderName(posix.basename(url.replaceAll(':', '/'), '.git'));
      const folder = join(this.#scratch, String(this.#checkouts.size), name || 'plugin');
      return { top: folder, shown, ...this.#fetch({ url, ref }, folder) };
    });
    const folder = realPathOf(resolve(top, path));
    if (isWithin(folder, top) && !isWithin(folder, join(top, '.git'))) return { folder, commit };
    throw new UserError(`The path ${path} leads out of ${shown}.`);
  }
}
