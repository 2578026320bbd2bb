// How people and marketplaces name a plugin in git. Nothing here looks at the disk or the network.
import { UserError } from '../../base/errors.ts';
import type { Remote } from '../../base/fetch.ts';
import { nonEmptyText, objectAt, type JsonObject } from '../../base/json.ts';

export interface Address extends Remote {
  /** The folder within the repository. */
  path?: string;
}

const SHORTHAND = /^(\w[\w.-]*\/\.?\w[\w.-]*)(?:@(.+))?$/;
/** Git's own transports, and `user@host:path`. No host starts with a dash, which ssh would take for an option. */
const GIT_URL =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/@]+@)?[\w[]|file:\/\/|\w[\w.-]*@\w[\w.-]*:|\w[\w.-]+:(?![:/]))[^\x00-\x1f]*$/;
/** As a browser shows a folder. */
const GITHUB_PAGE = /^(https:\/\/github\.com\/[^/]+\/[^/]+)\/tree\/([^/]+)\/?(.*)$/;
const GIT_KINDS = ['github', 'url', 'git', 'git-subdir'];

/** Undefined for a text that is neither a git URL nor `owner/repo`. Either may end in `#REF`. */
export function addressOf(source: string): Address | undefined {
  const [, text = '', fragment] = /^(.*?)(?:#(.+))?$/s.exec(source.replace(/^(?=github\.com\/)/, 'https://')) ?? [];
  const [, repository, ref = fragment] = SHORTHAND.exec(text.replace(/^github:|\/$/g, '')) ?? [];
  if (repository) return { url: `https://github.com/${repository}`, ref };
  const [, url, branch, path] = GITHUB_PAGE.exec(text) ?? [];
  if (url) return { url, ref: branch, path };
  return GIT_URL.test(text) ? { url: text, ref: fragment } : undefined;
}

/** The source as it may be stored and shown. */
export function withoutPassword(source: string): string {
  return source.replace(/^(https?:\/\/)[^/]*@/, '$1').replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, '$1@');
}

/** Where a marketplace's record says that the plugin lies, for one that is not in the marketplace itself. */
export function listedAddress(name: string, record: JsonObject): Address {
  const { source: kind, repo, url, path, ref, sha } = objectAt(record, 'source');
  if (typeof kind === 'string' && !GIT_KINDS.includes(kind)) {
    throw new UserError(
      `The marketplace lists ${name} with a source of the kind "${kind}", and only git and folders are supported.`,
      'Download the plugin yourself, and give its folder to `cc2codex plugin add`.',
    );
  }
  const address = addressOf(nonEmptyText(repo ?? url) ?? '');
  if (address) return { ...address, ref: nonEmptyText(sha ?? ref) ?? address.ref, path: nonEmptyText(path) };
  const written = JSON.stringify(record.source);
  throw new UserError(`The source of ${name}, ${written}, is neither a folder of the marketplace nor a git URL.`);
}
