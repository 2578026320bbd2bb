// Finds credentials in a file: by its name, with secretlint, and by what secretlint lacks.
import { posix } from 'node:path';
import { visit } from 'jsonc-parser';
import type { Objection, Credential } from '../../model/kept-out.ts';
import { isSensitiveName, namedTokensIn, opaqueWordsIn, shapedTokensIn, urlsIn } from '../../model/tokens.ts';
import { secretsIn } from './secretlint.ts';

const CREDENTIAL_FILE =
  /^(?:\.env\..+|.*\.env|\.envrc|[._]netrc|\.pypirc|\.pgpass|\.git-credentials|\.credentials\.json|.+\.(?:p12|pfx|jks|keystore|ppk|kdbx))$/i;
const SAMPLE_FILE = /(?:^|[._-])(?:example|sample|template|dist|defaults)(?:\.|$)/i;
const KEY_FILE = /^id_\w+$|\.(?:pem|key)$/;
const PROSE_FILE = /\.(?:md|mdx|markdown|rst|html)$/i;

const KEY_START = /^-----BEGIN [A-Z ]*PRIVATE KEY-----\r?\n(.+)/gm;
/** Secretlint misses short keys such as Ed25519, and those with a passphrase. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]{0,200}?(?<!\\)([A-Za-z0-9+/]{60,})(?![\w+/]*\.\.)/g;
const REGISTRY_LOGIN = /^(?:\S*:)?_(?:authToken|password|auth) ?= ?"?([^\s"]+)/gm;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;

const PLACEHOLDER =
  /^[$%]|[<>{}]|\.\.\.|…|\*\*\*|(.)\1{7}|xxxx|XXXX|(?<![a-z])(?:your|my[_-]|here(?![a-z]))|example|placeholder|change[_-]?(?:me|this|it)|replace|redacted|dummy|sample|(?<![a-z])(?:fake|todo|none|null|true|false)(?![a-z])/i;
/** What writers of docs and tests make up. The second is that row of digits in the usual sample of a JWT. */
const MADE_UP = /12345|xMjM0NTY3|abcde|abc123|passw|secret|(?<![a-z])(?:pass|test)/i;
/** The keys below which Claude's JSON files say what to run, and with what. */
const DEFINING_KEYS = new Set<unknown>(['mcpServers', 'hooks', 'env', 'headers', 'args', 'userConfig', 'source']);
/** These name a place or a kind, whatever else is in their name. */
const NO_SECRET_NAME =
  /(?:file|path|dir|url|uri|endpoint|name|type|mode|method|header|id|env|var|limit|helper|store|storage|backend|provider|scheme|(?:project|space|sort|partition|primary|cache|public)[_-]?key)$/i;
/** What a switch such as `--auth` is set to. */
const CHOICE = /^(?:oauth2?|basic|bearer|token|jwt|sso|enabled?|disabled?|required|optional|auto|default|keychain)$/i;
/** The login that a database's image or manual comes with. */
const STOCK_LOGIN = /:\/\/(?:(\w+):\1|\w*:pass(?:word)?)@/g;
/** It names a commit, a gist or the like, which is as public as the URL's other words. */
const FORGE_HASH = /(?<=\b(?:github|githubusercontent|gitlab)\.com\/[^\s?]{1,200}\/)[\da-f]{32,40}\b/g;
const REMOTE_SERVER = /"type"\s*:\s*"(?:http|sse|ws)"/;
const DOCKER_LOGIN = /"auths"\s*:[^]{0,500}?"auth"\s*:\s*"([\w+/=]{8,})"/g;

type Find = { value: string; index: number; name?: string };

/** Searches a file for credentials. `path` has `/` separators. */
export function objectionToContent(path: string, bytes: Uint8Array): Objection | undefined {
  const credentials = credentialsIn(path, bytes);
  return credentials.length > 0 ? { reason: 'credential', credentials } : undefined;
}

/** `path` has `/` separators. A placeholder is no credential. */
export function credentialsIn(path: string, bytes: Uint8Array): Credential[] {
  const name = posix.basename(path);
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  const finds = [...(name.endsWith('.json') ? inDefinitions(name, text) : []), ...inText(name, text)];
  const byLine = new Map<string, Credential>();
  for (const { value, index, name: key } of finds) {
    const before = text.slice(0, index).split('\n');
    const variable = variableName(key ?? /([\w-]+)\W*(?:Bearer )?$/.exec(before.at(-1)?.slice(-99) ?? '')?.[1]);
    const id = `${before.length}:${value}`;
    if (!byLine.has(id)) byLine.set(id, { line: before.length, value, variable });
  }
  if (byLine.size > 0 || !CREDENTIAL_FILE.test(name) || SAMPLE_FILE.test(name)) return [...byLine.values()];
  const names = text.split('\n').map((line) => /^(?:export )?(\w+)=/.exec(line)?.[1]);
  const index = names.findIndex((one) => one !== undefined && isSensitiveName(one));
  // One that only says `use flake`, say, is a script like any other.
  if (name === '.envrc' && !text.includes('=')) return [];
  const line = Math.max(index < 0 ? names.findIndex(Boolean) : index, 0);
  return [{ line: line + 1, variable: names[line] ?? variableName(undefined) }];
}

function inText(name: string, text: string): Find[] {
  const matches = (pattern: RegExp): Find[] =>
    [...text.matchAll(pattern)].map(({ 0: all, 1: value = '', index }) => ({
      value,
      index: index + all.lastIndexOf(value),
    }));
  const known = secretsIn(text, name)
    .filter(({ value }) => !value.startsWith('-----'))
    .map(({ value, index }) => ({ value: URL_PASSWORD.exec(value)?.[1] ?? value, index }));
  const shortest = PROSE_FILE.test(name) ? 10 : 6;
  return [
    ...matches(PRIVATE_KEY).filter(({ value }) => !/(.)\1{30}|x{9}/i.test(value.replace(/A+/g, ''))),
    ...(KEY_FILE.test(name) ? matches(KEY_START) : []),
    ...(name.endsWith('npmrc') ? matches(REGISTRY_LOGIN).filter(({ value }) => !PLACEHOLDER.test(value)) : []),
    ...matches(DOCKER_LOGIN).filter(({ value }) => !PROSE_FILE.test(name) && isFilledIn(value)),
    ...known.filter(
      ({ value }) => looksReal(value, shortest) || (value.length >= 30 && (isFilledIn(value) || isRandom(value, 8))),
    ),
    // A password in a URL is shorter than any token.
    ...shapedTokensIn(text).filter(({ value, index }) =>
      looksReal(value, text[index + value.length] === '@' ? shortest : 16),
    ),
    ...namedTokensIn(text).filter(({ value }) => looksReal(value, 20) && /^[\w+/=-]+$/.test(value)),
  ];
}

/** Nobody writes an example into a server or a hook, so there a telling name is enough. */
function inDefinitions(file: string, text: string): Find[] {
  const finds: Find[] = [];
  let previous = '';
  visit(text, {
    onLiteralValue(literal: unknown, index, _length, _line, _column, pathOf) {
      if (typeof literal !== 'string') return;
      const path = pathOf();
      const flag = /^--?[\w-]+$/.test(previous) ? previous : '';
      previous = literal;
      // A manifest can name any file as its list of servers.
      const isAddress = path.length === 2 && path[1] === 'url' && REMOTE_SERVER.test(text);
      if (file !== '.mcp.json' && !isAddress && !path.some((key) => DEFINING_KEYS.has(key))) return;
      const key = path.at(path.at(-1) === 'default' ? -2 : -1);
      const name = typeof key === 'string' ? key : flag;
      const whole = literal.replace(/^(?:Bearer|Basic|token) /i, '');
      const isNamed = isSensitiveName(name) && !NO_SECRET_NAME.test(name) && /^[^\s/.~-]\S{3,}$/.test(whole);
      const plain = literal
        .replace(/\$\{[^}]*\}/g, '${}')
        .replace(STOCK_LOGIN, '://')
        .replace(FORGE_HASH, '');
      const values = [
        ...(isNamed && !/^\d{1,7}$|\$\w/.test(whole) && !CHOICE.test(whole) ? [whole] : []),
        ...shapedTokensIn(plain).map(({ value }) => value),
        ...namedTokensIn(plain)
          .map(({ value }) => value)
          .filter((value) => /\d/.test(value)),
        ...(path.includes('source')
          ? []
          : urlsIn(plain)
              .flatMap(opaqueWordsIn)
              .filter((word) => isRandom(word))),
      ];
      finds.push(...values.filter((value) => !PLACEHOLDER.test(value)).map((value) => ({ value, index, name })));
    },
  });
  return finds;
}

function isFilledIn(value: string): boolean {
  return !PLACEHOLDER.test(value) && !MADE_UP.test(value.replace(/^[a-z]+_test_/, ''));
}

function looksReal(value: string, shortest: number): boolean {
  return (
    value.length >= shortest && isFilledIn(value) && (shortest < 16 ? /\d|[a-z][A-Z]/.test(value) : isRandom(value))
  );
}

/** Letters and digits take turns, as they do not in a name such as `oauth2-client-v3`. */
function isRandom(value: string, turns: number = 3): boolean {
  return (value.match(/[a-z]\d|\d[a-z]/gi) ?? []).length >= turns;
}

function variableName(name: string = ''): string {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').match(/[A-Za-z][A-Za-z0-9]*/g) ?? [];
  const variable = words.join('_').toUpperCase();
  return isSensitiveName(variable) && variable !== 'AUTHORIZATION' ? variable : 'API_TOKEN';
}
