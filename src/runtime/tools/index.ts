export { toolCalls } from './calls.ts';
export { mcpServerOf } from './mcp.ts';
export { toolResponse } from './responses.ts';
export { rewrittenInput } from './rewrite.ts';
