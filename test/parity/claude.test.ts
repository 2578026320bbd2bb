import { playAll } from './suite.ts';

playAll('claude');
