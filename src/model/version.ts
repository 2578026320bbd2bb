export function isNewer(version: string, than: string): boolean {
  const [a = [], b = []] = [version, than].map((one) => one.split(/[.+-]/, 3).map(Number));
  return (a.map((part, index) => part - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0) > 0;
}
