import type { NoteCatalog } from './definition.ts';

export const AGENT_NOTES = {} satisfies NoteCatalog;
