import type { NoteCatalog } from './definition.ts';

export const MCP_NOTES = {} satisfies NoteCatalog;
