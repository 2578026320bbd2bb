// The certificates that Claude Code trusts: the built-in roots, the system's, and those of `NODE_EXTRA_CA_CERTS`.
import { readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { unique } from '../../base/collections.ts';
import { namesIn, statOf, textAt } from '../../base/disk.ts';
import { attempt, causeOf } from '../../base/errors.ts';
import type { Environment } from '../open/environment.ts';

export interface Trust {
  options: ConnectionOptions;
  /** A sentence for each named file that gave nothing. As in Claude, the other sources still count. */
  problems: string[];
}

const SYSTEM_FILES = ['/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/ca-bundle.pem', '/etc/ssl/cert.pem'];
const SYSTEM_FOLDER = '/etc/ssl/certs';
const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;

/** `env` includes the settings' variables. Claude reads the system's store before those, so they cannot move it. */
export async function trustOf(env: Environment, cwd: string): Promise<Trust> {
  const [tls, { X509Certificate }] = await Promise.all([import('node:tls'), import('node:crypto')]);
  const problems: string[] = [];
  const namedBy = (variable: string, path: string | undefined): string[] => {
    if (!path) return [];
    try {
      const found = certificatesIn(readFileSync(resolve(cwd, path), 'utf8'));
      if (found.some((one) => attempt(() => new X509Certificate(one)))) return found;
      problems.push(`${variable} names ${path}, which holds no PEM certificate.`);
    } catch (error) {
      problems.push(`${variable} names ${path}, which cannot be read: ${causeOf(error)}.`);
    }
    return [];
  };
  const inFiles = (paths: string[]): string[] => paths.flatMap((path) => certificatesIn(textAt(path) ?? ''));
  const system = (): string[] => {
    const { SSL_CERT_FILE: file, SSL_CERT_DIR: folders } = process.env;
    // Only Node 22.15 and later can read the stores of macOS and Windows.
    const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
    return [
      ...(file ? namedBy('SSL_CERT_FILE', file) : inFiles(SYSTEM_FILES.filter(statOf).slice(0, 1))),
      ...inFiles((folders || SYSTEM_FOLDER).split(delimiter).flatMap(filesOf)),
      ...(process.platform === 'linux' ? [] : (getCACertificates?.('system') ?? []).flatMap(certificatesIn)),
    ];
  };
  const stores = env.CLAUDE_CODE_CERT_STORE?.toLowerCase().match(/\b(bundled|system)\b/g);
  const uses = (store: string): boolean => stores?.includes(store) ?? true;
  const ca = unique([
    ...(uses('bundled') ? tls.rootCertificates.flatMap(certificatesIn) : []),
    ...(uses('system') ? system() : []),
    ...namedBy('NODE_EXTRA_CA_CERTS', env.NODE_EXTRA_CA_CERTS),
  ]);
  const rejectUnauthorized = env.NODE_TLS_REJECT_UNAUTHORIZED !== '0';
  return { options: { secureContext: tls.createSecureContext({ ca }), rejectUnauthorized }, problems };
}

function filesOf(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

/** One by one, so that a damaged one hides no other, and spelled alike, so that none is parsed twice. */
function certificatesIn(text: string): string[] {
  return [...text.matchAll(CERTIFICATE)].map(
    ([, body = '']) => `-----BEGIN CERTIFICATE-----\n${body.replace(/\s/g, '')}\n-----END CERTIFICATE-----\n`,
  );
}
