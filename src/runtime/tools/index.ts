export { actionOf, actionWith, isChanged, rememberShellPatches, type Action } from './action.ts';
export { mcpServerOf } from './mcp.ts';
export { keepOverwritten, toolResponse } from './responses.ts';
export { rewriteOf, subjectOf } from './rewrite.ts';
export { keepTaskAddition, taskAdditions } from './spawn.ts';
export { isTaskCall, rememberTodos } from './todos.ts';
