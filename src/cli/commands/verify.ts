import { forAllProjects } from '../all-projects.ts';
import type { Flags } from '../flags.ts';
import { requestOf } from '../request.ts';
import { tell } from '../show.ts';
import { verifiedStep, verifyAnswer } from '../verify-answer.ts';

export async function verify(flags: Flags & { startServers?: boolean }): Promise<number> {
  if (flags.allProjects) return forAllProjects('verify', flags, verifiedStep(flags.startServers));
  return tell(flags, await verifyAnswer(requestOf(flags), flags.startServers));
}
