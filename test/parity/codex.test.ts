import { playAll } from './suite.ts';

playAll('codex');
