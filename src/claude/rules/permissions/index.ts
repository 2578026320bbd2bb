export {
  allowsPath,
  answersQuestion,
  matchesAny,
  mayWriteAllFiles,
  readsInBackground,
  uncoveredPart,
} from './allow.ts';
export { commandMatcher, isSteering, matchesPowerShell, meetsCommandCondition, prefixOf } from './commands.ts';
export { matchesPaths, meetsPathCondition, namedPath, pathMatcher, sandboxGlobs, type Anchors } from './paths.ts';
export { isWithin, pathWithin } from '../../../base/paths.ts';
export { matchesWildcard } from '../wildcards.ts';
export { parseRule, type Rule } from './rule.ts';
export { codexSpelling, coversTool, matchesCall, matchesSkill, parameterOf } from './tools.ts';
