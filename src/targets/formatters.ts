// How each formatter and linter is told to skip the output: by a file where that is safe, and else by a hint.
import { parse as parseJsonc } from 'jsonc-parser';
import { groupBy, unique } from '../base/collections.ts';
import { objectAt, type Json } from '../base/json.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Hint } from '../model/plan.ts';
import { OUTPUT_FOLDERS, TOOL_FILE_MARK, type ToolConfig, type ToolConfigs } from '../model/existing.ts';

export interface Marks {
  outputs?: Output[];
  hints?: Hint[];
  /** The comments between which the tool leaves a part of a Markdown file alone. */
  comments?: [start: string, end?: string];
  /** The first line of a report that lies outside the folders of the output. */
  reportComment?: string;
}

/** What the tools must skip. A folder ends in `/`. */
export interface Skipped {
  paths: OutputPath[];
  /** Those of `paths` that hold copies of somebody's scripts. */
  withScripts: OutputPath[];
  /** The programs switch ESLint off by a comment. */
  programs: OutputPath[];
  toml: OutputPath[];
  inPackages: OutputPath[];
  /** `AGENTS.md`, when our block follows people's own text there. */
  sharedMarkdown: OutputPath[];
}

interface Configs extends ToolConfigs {
  /** That project's own run writes the ignore files beside it. */
  isInOuterProject: (config: ToolConfig) => boolean;
  /** The files say that they are generated. */
  isMarked: boolean;
}

type Tool = (skipped: Skipped, configs: Configs) => Marks;

const BIOME_COMMENT = '<!-- biome-ignore-all format: generated -->';

export const TOOLS: Tool[] = [prettier, biome, eslint, markdownlint];

function prettier({ paths, toml, inPackages }: Skipped, configs: Configs): Marks {
  const signs = signsOf(configs, /^\.?(?:prettier|oxfmt)/, /["/](?:mirrors-)?(?:prettier|oxfmt)\b/);
  if (signs.length === 0) return {};
  const formatsToml = signs.some(({ name, text }) => /oxfmt|plugin-toml/.test(name + text));
  const skipped = [...paths, ...(formatsToml ? toml : []), ...inPackages];
  return {
    ...ignoreList('Prettier', '.prettierignore', skipped, signs, configs),
    comments: ['<!-- prettier-ignore-start -->', '<!-- prettier-ignore-end -->'],
  };
}

function markdownlint({ paths, inPackages }: Skipped, configs: Configs): Marks {
  const signs = signsOf(configs, /^\.markdownlint/, /["/]markdownlint/);
  if (signs.length === 0) return {};
  // Its two programs have different ignore files.
  const said = signs.map(({ name, text }) => `${name} ${text}`).join('\n');
  const namesFirst = /markdownlint-cli(?!2)|markdownlintignore/.test(said);
  const namesSecond = /markdownlint-cli2/.test(said);
  const withMarkdown = [...paths, ...inPackages].filter((path) => /(?:\/|\.md)$/.test(path));
  const settingsFor = (own: string[]): object => ({ ignores: own.map((path) => path.replace(/\/$/, '/**')) });
  const parts: Marks[] = [];
  if (namesFirst || !namesSecond)
    parts.push(ignoreList('markdownlint', '.markdownlintignore', withMarkdown, signs, configs));
  if (namesSecond || !namesFirst)
    parts.push(nested('markdownlint-cli2', '.markdownlint-cli2.jsonc', withMarkdown, configs, settingsFor));
  return {
    outputs: parts.flatMap(({ outputs }) => outputs ?? []),
    hints: parts.flatMap(({ hints }) => hints ?? []),
    comments: ['<!-- markdownlint-disable -->', '<!-- markdownlint-restore -->'],
  };
}

function biome({ paths, sharedMarkdown }: Skipped, configs: Configs): Marks {
  const config = configs.files.findLast(({ name }) => /^\.?biome\.jsonc?$/.test(name));
  if (!config) return {};
  const read = paths.filter((path) => /(?:\/|\.jsonc?|\.md)$/.test(path));
  const settings = parseJsonc(config.text) as Json | undefined;
  if (isBiome1(config, settings, configs)) {
    const line = `"files": { "ignore": ${arrayText(read.map((path) => config.toProject + path.replace(/\/$/, '/**')))} }`;
    return { hints: unlessSaid(config, read, `Biome 1 reads no config below the root`, line) };
  }
  // The root's `includes` come first. Where it has some, ours must not widen them.
  const base = objectAt(settings, 'files').includes === undefined ? ['**'] : [];
  const { outputs, hints = [] } = nested('Biome', 'biome.jsonc', read, configs, (own) => ({
    root: false,
    extends: '//',
    files: { includes: [...base, ...own.map((path) => `!${path.replace(/\/$/, '')}`)] },
  }));
  // Its comment counts only at the top of a file. The block is as tidy as its sources, unless Biome skips those.
  const unprotected = /claude/i.test(config.text) ? sharedMarkdown : [];
  const pattern = `"files": { "includes": ${arrayText(['**', ...unprotected.map((path) => `!${config.toProject}${path}`)])} }`;
  hints.push(...unlessSaid(config, unprotected, 'Biome may format the generated block of `AGENTS.md`', pattern));
  return { outputs, hints, comments: [BIOME_COMMENT], reportComment: BIOME_COMMENT };
}

function isBiome1({ text }: ToolConfig, settings: Json | undefined, { files }: ToolConfigs): boolean {
  const manifests = files.filter(({ name }) => name === 'package.json').map((file) => file.text);
  const major = /"@biomejs\/biome":\s*"[\^~]?(\d+)/.exec(manifests.join('\n')) ?? /\/schemas\/(\d+)\./.exec(text);
  if (major) return major[1] === '1';
  return (objectAt(settings, 'files').ignore ?? objectAt(settings).organizeImports) !== undefined;
}

/** A flat config is a program, so it is not edited. The older format skips dot folders by itself. */
function eslint({ withScripts, programs }: Skipped, configs: Configs): Marks {
  const config = configs.files.find(({ name }) => name.startsWith('eslint.config.'));
  if (!config) return {};
  const defeatsComment = /projectService|\bproject\s*:|noInlineConfig/.test(config.text);
  const paths = unique([...withScripts, ...(defeatsComment ? programs : [])]);
  const line = `{ ignores: ${arrayText(paths.map((path) => config.toProject + path))} },`;
  return { hints: unlessSaid(config, paths, 'ESLint would check generated scripts', line) };
}

function signsOf({ files }: ToolConfigs, configName: RegExp, mention: RegExp): ToolConfig[] {
  const isManifest = (name: string): boolean => name === 'package.json' || name === '.pre-commit-config.yaml';
  return files.filter(({ name, text }) => configName.test(name) || (isManifest(name) && mention.test(text)));
}

/** A list like `.gitignore`, which the tool reads only in the folder where it is started. */
function ignoreList(tool: string, name: string, paths: OutputPath[], signs: ToolConfig[], configs: Configs): Marks {
  const places = unique(signs.filter((sign) => !configs.isInOuterProject(sign)).map(({ toProject }) => toProject));
  const linesFrom = (toProject: string): string => paths.map((path) => `/${escapedGlob(toProject + path)}`).join('\n');
  const isWritten = places.includes('') && !configs.unwritable.includes(name);
  const hints = places
    .filter((toProject) => toProject !== '' || !isWritten)
    .flatMap((toProject) => {
      const list = configs.files.find((file) => file.name === name && file.toProject === toProject);
      const cause = `${tool} would check generated files`;
      return unlessSaid(list ?? { name, text: '', toProject }, paths, cause, linesFrom(toProject));
    });
  return { outputs: isWritten ? [{ type: 'block', path: name, text: linesFrom('') }] : [], hints };
}

/** A config in each folder of the output, which leaves the repository's own as it is. */
function nested(
  tool: string,
  name: string,
  paths: OutputPath[],
  { unwritable, isMarked }: Configs,
  settingsFor: (paths: string[]) => object,
): Marks {
  const outputs: Output[] = [];
  const hints: Hint[] = [];
  const mark = isMarked ? `${TOOL_FILE_MARK}, so that ${tool} skips its output.\n` : '';
  for (const [folder, own] of groupBy(paths.map(splitAtTop), (path) => path.folder)) {
    if (!OUTPUT_FOLDERS.some((one) => one === folder)) continue;
    const path = `${folder}/${name}`;
    const settings = settingsFor(own.map(({ rest }) => escapedGlob(rest)));
    if (unwritable.includes(path)) {
      const message = `${tool} may check generated files, since its config in \`${folder}/\` is yours.`;
      hints.push({ message, fix: 'Make sure that it has these patterns:', snippet: JSON.stringify(settings) });
    } else {
      const content = `${mark}${JSON.stringify(settings, null, 2)}\n`;
      outputs.push({ type: 'file', role: 'toolConfig', path, content });
    }
  }
  return { outputs, hints };
}

/** A config that names each folder of the output is taken to skip it. */
function unlessSaid(config: ToolConfig, paths: OutputPath[], cause: string, snippet: string): Hint[] {
  const { name, text, toProject } = config;
  if (paths.every((path) => text.includes(path.includes('/') ? splitAtTop(path).folder : path))) return [];
  const file = toProject ? `\`${name}\` above \`${toProject}\`` : `\`${name}\``;
  return [{ message: `${cause}, and cc2codex does not edit ${file}.`, fix: 'Add this to it:', snippet }];
}

function arrayText(texts: string[]): string {
  return `[${texts.map((text) => JSON.stringify(text)).join(', ')}]`;
}

/** `.codex/a/b` is `a/b` in `.codex`. */
export function splitAtTop(path: OutputPath): { folder: string; rest: string } {
  const end = path.indexOf('/');
  return { folder: path.slice(0, end), rest: path.slice(end + 1) };
}

export function escapedGlob(path: string): string {
  return path.replace(/[\\*?[\]{}!]/g, '\\$&');
}
