export function isNewer(version: string, than: string): boolean {
  const [a = [], b = []] = [version, than].map((one) => one.split(/[.+-]/, 3).map(Number));
  return (a.map((part, index) => part - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0) > 0;
}

/** The oldest Codex that the output was tested in. 0.172.0 takes our PreToolUse entry for untrusted, and skips it. */
const OLDEST_CODEX = '0.177.0';
export const UPGRADE_CODEX = `Upgrade Codex to ${OLDEST_CODEX} or later.`;

/** A Codex that was built from source calls itself 0.0.0. */
export function isCodexTooOld(version: string): boolean {
  return isNewer(version, '0.0.0') && isNewer(OLDEST_CODEX, version);
}
