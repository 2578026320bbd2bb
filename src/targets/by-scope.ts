import type { Existing } from '../model/existing.ts';
import type { Scope } from '../model/layout.ts';
import type { Target } from '../model/target.ts';
import { homeTarget } from './home.ts';
import type { Surroundings } from './marks.ts';
import { privateTarget, type PrivateSite } from './private.ts';
import { repositoryTarget } from './repository.ts';
import type { Site } from './runtime.ts';
/** All that any of the three targets of `apply` may ask of a run. */
type RunSite = Site & Surroundings & PrivateSite;

/** The target that `apply` gives each scope. */
export const TARGETS: Record<Scope, (site: RunSite, existing: Existing) => Target> = {
  project: repositoryTarget,
  user: homeTarget,
  local: privateTarget,
};
