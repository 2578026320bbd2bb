/** 64-bit FNV-1a. It names things and guards nothing, so the runtime need not load `node:crypto` for it. */
export function shortHash(text: string): string {
  // In two halves, since BigInt is many times slower. The prime is 2 ** 40 + 0x1b3.
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let index = 0; index < text.length; index++) {
    const mixed = (low ^ text.charCodeAt(index)) >>> 0;
    const product = mixed * 0x1b3;
    high = (high * 0x1b3 + (mixed << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, '0') + low.toString(16).padStart(8, '0');
}

/** Tells apart two things that would have one name. */
export function hashSuffix(text: string): string {
  return shortHash(text).slice(-6);
}
