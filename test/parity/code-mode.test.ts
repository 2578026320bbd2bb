import { playAll } from './suite.ts';

playAll('code-mode');
