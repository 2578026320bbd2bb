export const SCOPES = ['project', 'user', 'local'] as const;

/** `project` output is committed. `user` and `local` are personal: the home, and one person's view of one project. */
export type Scope = (typeof SCOPES)[number];
