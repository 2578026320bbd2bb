// Finds a setup's literal secrets, and hides them in whatever is shown.
import { applying, unique } from '../base/collections.ts';
import type { SourceItem } from '../model/item.ts';
import { isJsonObject, type Json } from '../base/json.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { Detail, Since } from '../model/since.ts';
import { isSensitiveName, MASK, maskTokens, mayBeCredential, opaqueWordsIn, urlsIn } from '../model/tokens.ts';

/** A shorter value, such as `true`, also stands in innocent text; it is hidden only where it is a whole string. */
const DISTINCTIVE_LENGTH = 8;

/** The dotted name of a variable, a header or a plugin's option. */
const HOLDS_VALUES = /(?:^|\.)(?:env|set|(?:http_)?headers|pluginConfigs)\./;

/** The literal values that no view may show: all of a personal scope's, and a project's with a telling name or in a URL. */
export function secretsOf(setup: ScopeSetup): string[] {
  const named: [string, Json | undefined][] = [
    ...setup.settings.flatMap(({ key, value }): [string, Json | undefined][] => {
      if (key[0] === 'env') return [[key[1] ?? '', value]];
      return key[0] === 'pluginConfigs' ? leaves(value) : [];
    }),
    ...setup.servers.flatMap(({ transport, rest }) => [
      ...Object.entries(transport.type === 'stdio' ? transport.env : transport.headers),
      ...leaves(rest).filter(([name]) => /secret/i.test(name)),
    ]),
    ...setup.hooks.flatMap(({ handler }) => (handler.type === 'http' ? Object.entries(handler.headers ?? {}) : [])),
  ];
  const isPersonal = setup.scope !== 'project';
  const values = named.flatMap(([name, value]) =>
    typeof value === 'string' && !/\$\{|^(?:Bearer )?\$\w+$/.test(value) && (isPersonal || isSensitiveName(name))
      ? [value, value.replace(/^(?:Bearer|Basic) /, '')]
      : [],
  );
  const addresses = [...setup.servers.map(({ transport }) => transport), ...setup.hooks.map(({ handler }) => handler)];
  const inAddresses = addresses
    .flatMap((one) => ('url' in one ? one.url : urlsIn(JSON.stringify(one))))
    .flatMap(opaqueWordsIn);
  const importedData = setup.instructions.filter(
    ({ importedBy, source }) => isPersonal && importedBy && !source.path.endsWith('.md'),
  );
  return unique([...values, ...inAddresses, ...importedData.flatMap(({ text }) => text.split('\n'))]).filter(Boolean);
}

export function masker(secrets: string[]): (text: string) => string {
  const replacements = secrets
    .toSorted((a, b) => b.length - a.length)
    .flatMap((secret): [string, string][] => {
      const quoted = JSON.stringify(secret);
      if (secret.length < DISTINCTIVE_LENGTH) return [[quoted, `"${MASK}"`]];
      return unique([secret, quoted.slice(1, -1)]).map((form) => [form, MASK]);
    });
  return (text) => maskTokens(replacements.reduce((masked, [form, mask]) => masked.replaceAll(form, mask), text));
}

/** The keys of a table, lock or config whose string values say what a row is, and not what it holds. */
const TELLING_KEYS = new Set(
  `id item scope event matcher type command if list rule name plugin key root file path cwd role codexName
  trust_level trusted_hash`.split(/\s+/),
);

const LIST_ELEMENT = /^[+ -] *"[^"\\]*(?:\\.[^"\\]*)*",?$/;

/** For a line of a personal JSON or TOML file. A value that left the Claude setup is known only by where it stands. */
export function maskValues(line: string): string {
  if (LIST_ELEMENT.test(line)) return line.replace(/".*"/, `"${MASK}"`);
  return line.replace(
    /("[^"\\]*(?:\\.[^"\\]*)*"|\w[\w-]*)(\s*[:=]\s*)?((?<=[:=]\s*)(?:"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'))?/g,
    (whole, key: string, sign?: string, value?: string) =>
      value === undefined || TELLING_KEYS.has(key.replaceAll('"', '')) ? whole : `${key}${sign}"${MASK}"`,
  );
}

export function maskItems<T extends SourceItem>(items: T[], secrets: string[]): T[] {
  const mask = masker(secrets);
  return items.map((item) => ({
    ...item,
    // A rule's id holds the rule. The mask is also a pattern, so `--exclude` still takes it.
    id: item.kind === 'permission' ? mask(item.id) : item.id,
    label: mask(item.label),
    notes: item.notes.map(({ code, detail, snippet }) => ({
      code,
      detail: detail && mask(detail),
      snippet: snippet && mask(snippet),
    })),
  }));
}

/** The commit may hold secrets that the setup no longer has, so its values are judged by their names and shapes too. */
export function maskedSince({ revision, items, remarks }: Since, known: string[]): Since {
  const valuesOf = ({ before, after, gained = [], lost = [] }: Detail): string[] =>
    applying(before, after, ...gained, ...lost);
  const isSecret = ({ name, change }: Detail, value: string): boolean =>
    change !== 'renamed' &&
    !/^(?:Bearer )?\$\{?\w+\}?$/.test(value) &&
    (HOLDS_VALUES.test(name) ? mayBeCredential(name, value) : isSensitiveName(name));
  const all = [...items, ...remarks].flatMap(({ details }) => details);
  const mask = masker([
    ...known,
    ...all.flatMap((detail) => valuesOf(detail).filter((value) => isSecret(detail, value))),
    ...all.flatMap(valuesOf).flatMap(urlsIn).flatMap(opaqueWordsIn),
  ]);
  const maskedDetail = (detail: Detail): Detail => {
    const hide = (value: string): string => (isSecret(detail, value) || known.includes(value) ? MASK : mask(value));
    const { before, after, gained, lost } = detail;
    return {
      ...detail,
      before: before && hide(before),
      after: after && hide(after),
      gained: gained?.map(hide),
      lost: lost?.map(hide),
    };
  };
  const masked = <T extends { details: Detail[] }>(one: T): T => ({ ...one, details: one.details.map(maskedDetail) });
  return { revision, items: items.map(masked), remarks: remarks.map(masked) };
}

function leaves(value: Json | undefined, name: string = ''): [string, Json | undefined][] {
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, key)) : [[name, value]];
}
