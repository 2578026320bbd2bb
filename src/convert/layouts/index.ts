import type { ScopeSetup } from '../../model/setup.ts';
import type { Context, Converted } from '../converter.ts';
import { convertInheritance, convertPackages } from './packages.ts';
import { convertForWorktrees, convertStandIn } from './worktrees.ts';

/**
 * What a scope needs because of where it lies: above packages, inside other projects, or in one of several checkouts.
 * `own` is what the converters made of its items.
 */
export function convertLayout(setup: ScopeSetup, context: Context, own: Required<Converted>): Converted[] {
  return [
    convertForWorktrees(context, own),
    convertPackages(setup, context, own),
    convertInheritance(setup, context),
    convertStandIn(context),
  ];
}
