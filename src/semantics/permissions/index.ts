export { commandMatcher, meetsCommandCondition, prefixOf } from './commands.ts';
export { unapprovedPart } from './inline.ts';
export { matchesPaths, meetsPathCondition, namedPath, pathMatcher, pathWithin, type Anchors } from './paths.ts';
export { matchesWildcard, parseRule, type Rule } from './rule.ts';
export { codexSpelling, coversTool, matchesCall, matchesSkill, parameterOf } from './tools.ts';
