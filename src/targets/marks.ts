// Keeps committed output out of a reviewer's way, and away from the repository's formatters.
import { posix } from 'node:path';
import { unique, groupBy } from '../base/collections.ts';
import type { ConvertedScope, Neighbour } from '../model/converted.ts';
import { alphabetical } from '../model/item-ids.ts';
import type { Layout, OutputPath } from '../model/layout.ts';
import { roleOf, type Output, type BlockOutput } from '../model/output.ts';
import type { Hint } from '../model/plan.ts';
import { OUTPUT_FOLDERS, TOOL_FILES, type ToolConfig, type ToolConfigs } from '../model/existing.ts';
import { splitAtTop, escapedGlob, TOOLS, type Marks, type Skipped } from './formatters.ts';

export interface Surroundings {
  /** What the project's formatters and linters are set to. */
  toolConfigs: () => ToolConfigs;
  /** In a monorepo the tools start at the root, so the root's ignore files name the packages' output too. */
  outer: Neighbour[];
  packages: Neighbour[];
}

const SCRIPT = /\.[cm]?[jt]sx?$/;

/** The places that are wholly ours. A folder ends in `/`. */
interface GeneratedPlaces {
  /** Those that do not come and go with single items. */
  fixed: OutputPath[];
  /** Each skill's folder and each agent's file, which stand among those that people write. */
  perItem: OutputPath[];
}

/** Committed output, with what keeps it out of a reviewer's way and away from the repository's formatters. */
export function withMarks(
  outputs: Output[],
  converted: ConvertedScope,
  layout: Layout,
  site: Surroundings,
): { outputs: Output[]; hints: Hint[] } {
  const report = outputs.find((output) => roleOf(output) === 'report')?.path;
  if (report === undefined) return { outputs, hints: [] };
  const { marks, unwritable } = toolMarks(outputs, converted, { ...layout, report }, site, true);
  const comments = marks.flatMap((mark) => (mark.comments ? [mark.comments] : []));
  // The rest of `AGENTS.md` is people's own, so the file as a whole is not ignored.
  const fenced = (text: string): string =>
    comments.reduce((inner, [start, end]) => [start, inner, ...(end ? [end] : [])].join('\n\n'), text);
  const isReportApart = !OUTPUT_FOLDERS.some((folder) => report.startsWith(`${folder}/`));
  const reportStart = marks
    .map(({ reportComment }) => (reportComment && isReportApart ? `${reportComment}\n\n` : ''))
    .join('');
  const marked = (output: Output): Output => {
    if (output.type === 'block') return { ...output, text: fenced(output.text) };
    const isReport = output.type === 'file' && output.role === 'report';
    return isReport ? { ...output, content: reportStart + String(output.content) } : output;
  };
  const all = [...outputs.map(marked), ...marks.flatMap((mark) => mark.outputs ?? [])];
  const entryScript = outputs.find(({ path }) => path === layout.entryScript)?.path;
  const attributes = attributeBlocks(generatedPlaces(all, converted, layout), entryScript);
  return {
    outputs: [...all, ...attributes.filter(({ path }) => !unwritable.includes(path))],
    hints: marks.flatMap((mark) => mark.hints ?? []),
  };
}

/** After `eject` the tools still skip the output, but a forge folds only the programs: people edit all else. */
export function lastingMarks(
  outputs: Output[],
  converted: ConvertedScope,
  layout: Layout,
  site: Surroundings,
): Output[] {
  const { marks, unwritable } = toolMarks(outputs, converted, layout, site, false);
  const path = `${posix.dirname(layout.own)}/.gitattributes`;
  const text = `${patternOf(layout.own)}/*.mjs linguist-generated\n${patternOf(layout.entryScript)} text eol=lf`;
  const hasPrograms = outputs.some(isProgram) && !unwritable.includes(path);
  return [
    ...marks.flatMap((mark) => mark.outputs ?? []),
    ...(hasPrograms ? [{ type: 'block' as const, path, text }] : []),
  ];
}

function toolMarks(
  outputs: Output[],
  converted: ConvertedScope,
  layout: Layout,
  { toolConfigs, outer, packages }: Surroundings,
  isMarked: boolean,
): { marks: Marks[]; unwritable: OutputPath[] } {
  const { files, unwritable } = toolConfigs();
  const skipped = skippedOf(outputs, converted, layout);
  const isInOuterProject = ({ toProject }: ToolConfig): boolean =>
    outer.some(({ folder }) => folder === toProject.replace(/[^/]+/g, '..').slice(0, -1));
  const configs = { files, unwritable, isInOuterProject, isMarked };
  const marksFor = (ownConfigs: OutputPath[]): Marks[] => {
    const inPackages = packages.flatMap((neighbour) => skippedInPackage(neighbour, layout, ownConfigs));
    return TOOLS.map((tool) => tool({ ...skipped, paths: [...skipped.paths, ...ownConfigs], inPackages }, configs));
  };
  // One tool's config is output too, which the others must skip.
  const written = marksFor([]).flatMap((mark) => mark.outputs ?? []);
  return { marks: marksFor(written.filter(({ type }) => type === 'file').map(({ path }) => path)), unwritable };
}

function isProgram(output: Output): boolean {
  return ['runtime', 'mcpProgram'].includes(roleOf(output));
}

/** A package gets the kinds of tool config that the project gets, in each of its folders. */
function skippedInPackage(
  { folder, isCommitted, converted }: Neighbour,
  layout: Layout,
  toolConfigs: OutputPath[],
): OutputPath[] {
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

function skippedOf(outputs: Output[], converted: ConvertedScope, layout: Layout): Omit<Skipped, 'inPackages'> {
  const paths = skippedPaths(converted, layout);
  const scripts = outputs.filter((output) => SCRIPT.test(output.path) && !isProgram(output));
  return {
    paths,
    withScripts: paths.filter((folder) => scripts.some(({ path }) => path.startsWith(folder))),
    programs: outputs.some(isProgram) ? [`${layout.own}/`] : [],
    sharedMarkdown: outputs.flatMap(({ type, path }) =>
      type === 'block' && converted.existing.agentsMd?.text.trim() ? path : [],
    ),
    toml: [layout.config, `${layout.agents}/`],
  };
}

function generatedPlaces(outputs: Output[], converted: ConvertedScope, layout: Layout): GeneratedPlaces {
  const pathsOf = (role: string): OutputPath[] =>
    outputs.filter((output) => roleOf(output) === role).map(({ path }) => path);
  return {
    fixed: [`${layout.own}/`, ...(layout.rules ? [layout.rules] : []), ...pathsOf('toolConfig')],
    perItem: [...skillFolders(converted), ...pathsOf('agent')],
  };
}

/** A folder that is one link has no closing `/`. */
function skillFolders({ skills, existing }: ConvertedScope): OutputPath[] {
  return skills
    .flatMap(({ folder }) => (folder ? `${existing.skillsRoot}/${folder.name}${folder.page ? '/' : ''}` : []))
    .sort();
}

/** Marks generated files, so that a forge folds them. The report and the files that others share stay open. */
function attributeBlocks({ fixed, perItem }: GeneratedPlaces, entryScript: OutputPath | undefined): BlockOutput[] {
  const folders = unique([...fixed, ...perItem].map((path) => splitAtTop(path).folder));
  const [ownFixed, ownPerItem] = [fixed, perItem].map((paths) => groupBy(paths, (path) => splitAtTop(path).folder));
  return folders.map((folder) => {
    const line = (path: OutputPath): string => `${patternOf(path)} linguist-generated`;
    const byLetter = alphabetical(ownPerItem?.get(folder) ?? [], (path) => path.split('/')[2] ?? '');
    const lines = [
      ...[`${folder}/.gitattributes`, ...(ownFixed?.get(folder) ?? [])].map(line),
      // `sh` cannot run it with CRLF.
      ...(entryScript?.startsWith(`${folder}/`) ? [`${patternOf(entryScript)} text eol=lf`] : []),
      ...byLetter.flatMap(({ divider, values }) => [...(divider ? [`# ${divider}`] : []), ...values.map(line)]),
    ];
    return { type: 'block', path: `${folder}/.gitattributes`, text: lines.join('\n') };
  });
}

function patternOf(path: OutputPath): string {
  return `/${escapedGlob(splitAtTop(path).rest).replace(/\s/g, '[[:space:]]').replace(/\/$/, '/**')}`;
}
