import type { Existing } from '../../model/existing.ts';
import type { Layout, OutputPath } from '../../model/layout.ts';
import { roleOf, type Output } from '../../model/output.ts';
import type { Hint } from '../../model/plan.ts';
import { OUTPUT_FOLDERS, TOOL_FILES, type ToolConfig, type ToolConfigs } from '../../model/tool-configs.ts';
import type { Neighbour } from '../converter.ts';
import { attributeBlocks } from './attributes.ts';
import { generatedPlaces, inFolder, skillFolders } from './generated.ts';
import { TOOLS, type Marks, type Skipped } from './tools.ts';

interface Target {
  layout: Layout;
  existing: Existing;
  report: OutputPath;
}

/** In a monorepo the tools start at the root, so the root's ignore files name the packages' output too. */
interface Projects {
  outer: Neighbour[];
  packages: Neighbour[];
}

const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Committed output, with what keeps it out of a reviewer's way and away from the repository's formatters. */
export function withMarks(
  outputs: Output[],
  target: Target,
  { files, unwritable }: ToolConfigs,
  { outer, packages }: Projects,
): { outputs: Output[]; hints: Hint[] } {
  const { layout, existing } = target;
  const skipped = skippedOf(outputs, target);
  const isInOuterProject = ({ toProject }: ToolConfig): boolean =>
    outer.some(({ folder }) => folder === toProject.replace(/[^/]+/g, '..').slice(0, -1));
  const configs = { files, unwritable, isInOuterProject };
  const marksFor = (toolConfigs: OutputPath[]): Marks[] => {
    const inPackages = packages.flatMap((neighbour) => skippedInPackage(neighbour, layout, toolConfigs));
    return TOOLS.map((tool) => tool({ ...skipped, paths: [...skipped.paths, ...toolConfigs], inPackages }, configs));
  };
  // One tool's config is output too, which the others must skip.
  const written = marksFor([]).flatMap((mark) => mark.outputs ?? []);
  const marks = marksFor(written.filter(({ type }) => type === 'file').map(({ path }) => path));
  const comments = marks.flatMap((mark) => (mark.comments ? [mark.comments] : []));
  // The rest of `AGENTS.md` is people's own, so the file as a whole is not ignored.
  const fenced = (text: string): string =>
    comments.reduce((inner, [start, end]) => [start, inner, ...(end ? [end] : [])].join('\n\n'), text);
  const isReportApart = !OUTPUT_FOLDERS.some((folder) => target.report.startsWith(`${folder}/`));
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
  const attributes = attributeBlocks(generatedPlaces(all, layout, existing), entryScript);
  return {
    outputs: [...all, ...attributes.filter(({ path }) => !unwritable.includes(path))],
    hints: marks.flatMap((mark) => mark.hints ?? []),
  };
}

/** A package gets the kinds of tool config that the project gets, in each of its folders. */
function skippedInPackage(
  { folder, scope, isCommitted, converted }: Neighbour,
  layout: Layout,
  toolConfigs: OutputPath[],
): OutputPath[] {
  if (scope !== 'project' || !isCommitted || !converted) return [];
  const { paths } = skippedOf(converted.outputs, { layout, existing: converted.existing, report: layout.report });
  const names = toolConfigs.map((path) => inFolder(path).rest);
  const configs = TOOL_FILES.configs.filter((path) => names.includes(inFolder(path).rest));
  return [...paths, ...configs].map((path) => `${folder}/${path}`);
}

/** Few and steady, since people read these lists: the skills are named one by one only among other people's. */
function skippedOf(outputs: Output[], { layout, existing, report }: Target): Omit<Skipped, 'inPackages'> {
  const { skillsRoot, takenSkillFolders } = existing;
  const ours = skillFolders(outputs, skillsRoot);
  const skills = ours.length === 0 || takenSkillFolders.length > 0 ? ours : [`${skillsRoot}/`];
  const own = `${layout.own}/`;
  const paths = [...skills, own, layout.hooks, layout.options, report];
  const isProgram = (output: Output): boolean => ['runtime', 'mcpProgram'].includes(roleOf(output));
  const scripts = outputs.filter((output) => SCRIPT.test(output.path) && !isProgram(output));
  return {
    paths,
    withScripts: paths.filter((folder) => scripts.some(({ path }) => path.startsWith(folder))),
    programs: outputs.some(isProgram) ? [own] : [],
    sharedMarkdown: outputs.flatMap(({ type, path }) =>
      type === 'block' && existing.agentsMd?.text.trim() ? path : [],
    ),
    toml: [layout.config, `${layout.agents}/`],
  };
}
