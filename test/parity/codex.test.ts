import { QUICK } from './quick.mjs';
import { playAll } from './suite.ts';

playAll('codex', { only: (name) => !QUICK.includes(name) });
