import { linkContent, type OnDisk } from '../../model/disk.ts';
import { roleOf } from '../../model/output.ts';
import { isHashOf } from './content.ts';
import type { Task } from './task.ts';

const LINK_MODE = 0o644;

/** A link that we wrote, or one where we want a link, is compared, replaced and removed like a file. Others stay foreign. */
export function withLinkAsFile({ path, wants, claims, others }: Task, onDisk: OnDisk): OnDisk {
  if (onDisk.kind !== 'foreign' || onDisk.link?.path !== path) return onDisk;
  const content = linkContent(onDisk.link.target);
  const bytes = Buffer.from(content);
  const wanted = wants[0]?.output;
  // Git would commit whatever replaces the text as the link's target.
  if (onDisk.link.isText && wanted && !(wanted.type === 'file' && wanted.content === content)) return onDisk;
  const isOurs = [...claims, ...others].some(
    ({ claim }) => claim.type === 'file' && claim.link && isHashOf(claim.hash, bytes),
  );
  return isOurs || (wanted && roleOf(wanted) === 'link') ? { kind: 'file', bytes, mode: LINK_MODE } : onDisk;
}
