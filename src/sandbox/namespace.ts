import type { KubeClient } from '../kube/client.ts';
import { namespaced } from '../kube/resources.ts';
import { waitFor } from '../kube/wait.ts';

const ServiceAccounts = namespaced('v1', 'ServiceAccount', 'serviceaccounts');

/** A new namespace refuses pods until a controller has given it its default service account. */
export async function namespaceIsUsable(client: KubeClient, namespace: string): Promise<void> {
  await waitFor(client, ServiceAccounts, { namespace, name: 'default' }, Boolean);
}
