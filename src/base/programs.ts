import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isOnPath(name: string, path: string = process.env.PATH ?? ''): boolean {
  const endings = ['', ...(process.env.PATHEXT?.split(delimiter) ?? [])];
  return path.split(delimiter).some((folder) => endings.some((ending) => isExecutable(join(folder, name + ending))));
}
