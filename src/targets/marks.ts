// Keeps committed output out of a reviewer's way, and away from the repository's formatters.
import { posix } from 'node:path';
import { applying, unique } from '../base/collections.ts';
import type { ConvertedScope, Neighbour } from '../model/converted.ts';
import { alphabetical } from '../model/item-ids.ts';
import type { Layout, OutputPath } from '../model/layout.ts';
import { foldersAbove, roleOf, type Role, type Output, type BlockOutput } from '../model/output.ts';
import type { Finished } from '../model/target.ts';
import { OUTPUT_FOLDERS, TOOL_FILES, type ToolConfig, type ToolConfigs } from '../model/existing.ts';
import { splitAtTop, escapedGlob, TOOLS, type Marks, type Skipped } from './formatters.ts';

export interface ToolSite {
  /** What the project's formatters and linters are set to. */
  toolConfigs: () => ToolConfigs;
  /** In a monorepo the tools start at the root, so the root's ignore files name the packages' output too. */
  outer: Neighbour[];
  packages: Neighbour[];
}

/** What the marks are made from. */
interface Marking extends ToolSite {
  outputs: Output[];
  converted: ConvertedScope;
  layout: Layout;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;

export function withMarks(marking: Marking): Finished {
  const { outputs, layout } = marking;
  const report = outputs.find((output) => roleOf(output) === 'report')?.path;
  if (report === undefined) return { outputs, hints: [] };
  const configs = marking.toolConfigs();
  const marks = toolMarks({ ...marking, layout: { ...layout, report } }, configs, true);
  // The rest of `AGENTS.md` is people's own, so the file as a whole is not ignored.
  const fenced = (text: string): string =>
    marks.reduce((inner, { comments }) => applying(comments?.[0], inner, comments?.[1]).join('\n\n'), text);
  const isReportApart = !OUTPUT_FOLDERS.some((folder) => report.startsWith(`${folder}/`));
  const reportStart = isReportApart ? marks.map(({ reportComment }) => reportComment) : [];
  const marked = (output: Output): Output => {
    if (output.type === 'block') return { ...output, text: fenced(output.text) };
    const isReport = output.type === 'file' && output.role === 'report';
    return isReport ? { ...output, content: applying(...reportStart, String(output.content)).join('\n\n') } : output;
  };
  const all = [...outputs.map(marked), ...marks.flatMap((mark) => mark.outputs ?? [])];
  const attributes = [
    ...attributeBlocks({ ...marking, outputs: all }, configs),
    ...foldedAgentsMd(marking, configs),
  ].filter(({ path }) => !configs.unwritable.includes(path));
  return { outputs: [...all, ...attributes], hints: marks.flatMap((mark) => mark.hints ?? []) };
}

/** After `eject` the tools still skip the output, but a forge folds only the programs: people edit all else. */
export function lastingMarks(marking: Marking): Output[] {
  const { outputs, layout } = marking;
  const configs = marking.toolConfigs();
  const marks = toolMarks(marking, configs, false);
  const path = `${posix.dirname(layout.own)}/.gitattributes`;
  const text = `${patternOf(layout.own)}/*.mjs linguist-generated\n${patternOf(layout.entryScript)} text eol=lf`;
  const hasPrograms = outputs.some(isProgram) && !configs.unwritable.includes(path);
  return applying(...marks.flatMap((mark) => mark.outputs ?? []), hasPrograms && { type: 'block', path, text });
}

function toolMarks(marking: Marking, found: ToolConfigs, isMarked: boolean): Marks[] {
  const { layout, outer, packages } = marking;
  const skipped = skippedOf(marking);
  const isInOuterProject = ({ toProject }: ToolConfig): boolean =>
    outer.some(({ folder }) => folder === toProject.replace(/[^/]+/g, '..').slice(0, -1));
  const configs = { ...found, isInOuterProject, isMarked };
  const marksFor = (ownConfigs: OutputPath[]): Marks[] => {
    const inPackages = packages.flatMap((neighbour) => skippedInPackage(neighbour, layout, ownConfigs));
    return TOOLS.map((tool) => tool({ ...skipped, paths: [...skipped.paths, ...ownConfigs], inPackages }, configs));
  };
  // One tool's config is output too, which the others must skip.
  const written = marksFor([]).flatMap((mark) => mark.outputs ?? []);
  return marksFor(written.filter(({ type }) => type === 'file').map(({ path }) => path));
}

function isProgram(output: Output): boolean {
  return ['runtime', 'mcpProgram'].includes(roleOf(output));
}

/** A package gets the kinds of tool config that the project gets, in each of its folders. */
function skippedInPackage(neighbour: Neighbour, layout: Layout, toolConfigs: OutputPath[]): OutputPath[] {
  const { folder, isCommitted, converted } = neighbour;
  if (!isCommitted || !converted?.isShared) return [];
  const paths = skippedPaths(converted, layout);
  const names = toolConfigs.map((path) => splitAtTop(path).rest);
  const configs = TOOL_FILES.configs.filter((path) => names.includes(splitAtTop(path).rest));
  return [...paths, ...configs].map((path) => `${folder}/${path}`);
}

/** Few and steady, since people read these lists: the skills are named one by one only among other people's. */
function skippedPaths(converted: ConvertedScope, layout: Layout): OutputPath[] {
  const { skillsRoot, takenSkillFolders } = converted.existing;
  const ours = skillFolders(converted);
  const skills = ours.length === 0 || takenSkillFolders.length > 0 ? ours : [`${skillsRoot}/`];
  return [...skills, `${layout.own}/`, layout.hooks, layout.options, layout.report];
}

function skippedOf({ outputs, converted, layout }: Marking): Omit<Skipped, 'inPackages'> {
  const paths = skippedPaths(converted, layout);
  const scripts = outputs.filter((output) => SCRIPT.test(output.path) && !isProgram(output));
  const holders = new Set(scripts.flatMap(({ path }) => foldersAbove(path).map((folder) => `${folder}/`)));
  return {
    paths,
    withScripts: paths.filter((folder) => holders.has(folder)),
    programs: outputs.some(isProgram) ? [`${layout.own}/`] : [],
    sharedMarkdown: outputs.flatMap(({ type, path }) =>
      type === 'block' && converted.existing.agentsMd?.text.trim() ? path : [],
    ),
    toml: [layout.config, `${layout.agents}/`],
  };
}

/** A folder that is one link has no closing `/`. */
function skillFolders({ skills, existing }: ConvertedScope): OutputPath[] {
  return skills
    .flatMap(({ folder }) => (folder ? `${existing.skillsRoot}/${folder.name}${folder.page ? '/' : ''}` : []))
    .sort();
}

/**
 * Marks the files that `check` vouches for, so that a forge folds them. The report and the config stay open. So does a
 * file once others write in it too, and until `apply` has taken its mark away, `check` fails.
 */
function attributeBlocks({ outputs, converted, layout }: Marking, { theirLines }: ToolConfigs): BlockOutput[] {
  const entries = outputs.filter((output) => output.type === 'hookEntry');
  const hasOnlyOurs =
    entries.length > 0 && !converted.existing.entries?.isShared && !entries.some(({ isKept }) => isKept);
  const pathsOf = (role: Role): OutputPath[] => outputs.filter((one) => roleOf(one) === role).map(({ path }) => path);
  const fixed = applying(`${layout.own}/`, layout.rules, hasOnlyOurs && layout.hooks, ...pathsOf('toolConfig'));
  // These come and go, and stand among those that people write.
  const perItem = [...skillFolders(converted), ...pathsOf('agent')];
  const scripts = pathsOf('runtime').filter((path) => path === layout.entryScript);
  return unique([...fixed, ...perItem].map((path) => splitAtTop(path).folder)).map((folder) => {
    const list = `${folder}/.gitattributes`;
    const isHere = (path: OutputPath): boolean => path.startsWith(`${folder}/`);
    const line = (path: OutputPath): string => `${patternOf(path)} linguist-generated`;
    const byLetter = alphabetical(perItem.filter(isHere), (path) => path.split('/')[2] ?? '');
    const lines = [
      ...applying(!theirLines[list] && list, ...fixed.filter(isHere)).map(line),
      // `sh` cannot run it with CRLF.
      ...scripts.filter(isHere).map((path) => `${patternOf(path)} text eol=lf`),
      ...byLetter.flatMap(({ divider, values }) => applying(divider && `# ${divider}`, ...values.map(line))),
    ];
    return { type: 'block', path: list, text: lines.join('\n') };
  });
}

/** A team that gives the file attributes of its own has made its choice. */
function foldedAgentsMd({ outputs, converted, layout }: Marking, { theirLines }: ToolConfigs): BlockOutput[] {
  const path = '.gitattributes';
  const file = outputs.find((output) => output.path === layout.agentsMd)?.path;
  if (file === undefined || converted.existing.agentsMd?.text.trim() || theirLines[path]?.includes(file)) return [];
  return [{ type: 'block', path, text: `/${file} linguist-generated` }];
}

function patternOf(path: OutputPath): string {
  return `/${escapedGlob(splitAtTop(path).rest).replace(/\s/g, '[[:space:]]').replace(/\/$/, '/**')}`;
}
