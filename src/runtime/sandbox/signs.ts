// The lines with which programs report what the sandbox did to them.
import type { Limit } from './limits.ts';

export interface Sign {
  limit: Limit;
  line: string;
  /** The part of the line that gives it away. */
  words: string;
}

/** Linux calls a write read-only and a socket not permitted. macOS calls both not permitted. */
const REFUSED =
  /(?<=[:\]] |\()(?:[Rr]ead-only file system|[Oo]peration not permitted)|(?<=code:? ['"]?)EROFS|(?<=connect |listen )EPERM|(?<=\.lock': )Permission denied/;
const OFFLINE =
  /(?:Could(?: not|n't)|unable to) resolve host|failure in name resolution|nodename nor servname|(?<=getaddrinfo )(?:EAI_AGAIN|ENOTFOUND)|(?<=: )no such host|Failed to connect to \S+ port|Failed to establish a new connection|^error connecting to|(?<=TypeError: )fetch failed/;
const ANY_SIGN = new RegExp(`${REFUSED.source}|${OFFLINE.source}`, 'gm');

/** Python names the file where it was one. */
const OF_NETWORK = /\b(?:connect(?:ing|ion)?|socket|listen|dial|urlopen)\b|\] Operation not permitted$/i;
const OF_GIT = /\.git(?:\/|')/;
/** The system refuses these for reasons of its own. */
const OF_OWNERSHIP = /\b(?:kill|chown|chgrp|ownership)\b/;

/** A log can have thousands. */
const MOST_SIGNS = 20;

export function signsIn(output: string): Sign[] {
  return [...output.matchAll(ANY_SIGN)].slice(-MOST_SIGNS).flatMap(({ 0: words, index }): Sign[] => {
    const end = output.indexOf('\n', index);
    const line = output.slice(output.lastIndexOf('\n', index) + 1, end < 0 ? undefined : end).trimEnd();
    if (!REFUSED.test(line)) return [{ limit: 'network', line, words }];
    if (OF_GIT.test(line)) return [{ limit: 'git', line, words }];
    const isWrite = /read-only|EROFS/i.test(words);
    if (!isWrite && OF_OWNERSHIP.test(line)) return [];
    return [{ limit: !isWrite && OF_NETWORK.test(line) ? 'network' : 'files', line, words }];
  });
}
