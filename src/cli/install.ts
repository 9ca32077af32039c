import { crdManifests, installCrds } from '../api/install.ts';
import { toYaml } from '../kube/yaml.ts';
import type { ClusterFlags, Context } from './command.ts';
import { connect } from './connect.ts';

export async function install(context: Context, flags: ClusterFlags & { dryRun?: boolean }): Promise<void> {
  if (flags.dryRun) {
    context.terminal.print(crdManifests().map(toYaml).join('---\n').trimEnd());
    return;
  }
  for (const name of await installCrds(connect(context, flags).client)) context.terminal.print(`${name} installed`);
}
