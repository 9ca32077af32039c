import type { ClusterFlags, Context, OutputFormat } from './command.ts';
import { parseReference } from './reference.ts';

export interface StatusFlags extends ClusterFlags {
  wait?: boolean;
  watch?: boolean;
  timeout: string;
  output?: OutputFormat;
}

export async function status(context: Context, flags: StatusFlags, [reference]: string[]): Promise<void> {
  const target = reference === undefined ? undefined : parseReference(reference, ['rollout', 'changeset']);
  if (target?.kind === 'changeset') {
    return (await import('./status-changeset.ts')).changesetStatus(context, flags, target.name);
  }
  return (await import('./status-rollout.ts')).rolloutStatus(context, flags, target?.name);
}
