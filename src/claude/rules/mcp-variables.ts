const VARIABLE = /\$\{([^${}:]+)(?::-([^}]*))?\}/g;

/** Claude's rules: a default serves only an unset name, and an unset name with no default stays as written. */
export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(VARIABLE, (written, name: string, fallback?: string) => valueOf(name) ?? fallback ?? written);
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, name = '']) => name);
}
