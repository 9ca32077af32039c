import { SERVICE_LABEL } from '../../api/rollout/owner.ts';
import { StatefulRollouts } from '../../api/rollout/resource.ts';
import { StatefulServices } from '../../api/service/resource.ts';
import { counted } from '../../base/phrases.ts';
import type { KubeClient } from '../../kube/client/client.ts';
import { ConfigMaps, Pods, StatefulSets } from '../../kube/resources.ts';
import { lacksOfCluster } from '../../runtime/abilities.ts';
import { followServices } from '../../service/view/follow.ts';
import { followRollouts, type RolloutView, verdictOf } from '../../view/follow.ts';
import { styled, type Terminal } from '../output/terminal.ts';
import { showRollouts } from '../rollout/wait.ts';
import { type Database, DEMO_NAMESPACE, demoConfig, demoRollout, demoSet } from './manifests.ts';
import { demoDependants, demoQueue, showPlan } from './services.ts';
import type { Changes, Ending, Staging } from './staging.ts';

interface Scene {
  title: string;
  changes: Changes;
  ending: Ending;
}

const scenesOf = (db: Database, canResize: boolean): Scene[] => [
  {
    title: 'A new image goes out one zone at a time.',
    changes: [[StatefulSets, demoSet(db, 'db:2')]],
    ending: 'finished',
  },
  {
    title: 'A ConfigMap changes, and its pods restart the same way. The StatefulSet is not touched.',
    changes: [[ConfigMaps, demoConfig(db, '2Gi')]],
    ending: 'finished',
  },
  {
    title: canResize
      ? 'More memory is given to the running pods, and nothing restarts.'
      : 'More memory restarts the pods here. From Kubernetes 1.33 they are resized as they run.',
    changes: [
      [StatefulRollouts, demoRollout(db, { update: { resize: true } })],
      [StatefulSets, demoSet(db, 'db:2', '2Gi')],
    ],
    ending: 'finished',
  },
  {
    title: 'A version that crashes is stopped at its canary.',
    changes: [
      [StatefulRollouts, demoRollout(db, { canary: { pods: 1 }, waveTimeout: '5s' })],
      [StatefulSets, demoSet(db, 'db:3-crash', '2Gi')],
    ],
    ending: 'failed',
  },
  {
    title: 'The image is put back, and Belay replaces the broken pod by itself.',
    changes: [
      [StatefulSets, demoSet(db, 'db:2', '2Gi')],
      [StatefulRollouts, demoRollout(db)],
    ],
    ending: 'finished',
  },
];

const LINKED_CHANGE = 'A service changes what it exports. It goes first, and then only the service whose files differ.';

export async function playScenes(terminal: Terminal, client: KubeClient, staging: Staging): Promise<void> {
  const db = { namespace: DEMO_NAMESPACE, name: 'db', replicas: 9, startupMs: staging.startupMs };
  const scenes = scenesOf(db, !(await lacksOfCluster(client))?.resize);
  const announce = async (number: number, title: string): Promise<void> => {
    terminal.print('', styled('bold', `${number}. ${title}`), '');
    await staging.beforeScene(client);
  };
  terminal.print('Creating the StatefulSet db, with nine pods in three zones, and its StatefulRollout.');
  await staging.apply(client, 'Create db.', [
    [ConfigMaps, demoConfig(db, '1Gi')],
    [StatefulSets, demoSet(db, 'db:1')],
    [StatefulRollouts, demoRollout(db)],
  ]);
  await staging.follow(client, 'finished', (limited, until) => followRollouts(limited, db, until));

  for (const [index, { title, changes, ending }] of scenes.entries()) {
    await announce(index + 1, title);
    await countRestarts(terminal, client, undefined, async () => {
      await staging.apply(client, title, changes);
      await staging.follow(client, ending, (limited, until) =>
        showRollouts(terminal, limited, { ...db, until, milestone }),
      );
    });
  }
  await announce(scenes.length + 1, LINKED_CHANGE);
  await playLinkedChange(terminal, client, staging);
}

async function playLinkedChange(terminal: Terminal, client: KubeClient, staging: Staging): Promise<void> {
  terminal.print('Creating the StatefulService queue, and worker and monitor, which link to it.', '');
  const namespace = DEMO_NAMESPACE;
  const startupMs = Math.round((staging.startupMs * 2) / 3);
  const services = [demoQueue(startupMs, '1Mi'), ...demoDependants(startupMs)];
  await staging.apply(
    client,
    'Create the services.',
    services.map((service) => [StatefulServices, service]),
  );
  await staging.follow(client, 'finished', (limited, until) => followServices(limited, { namespace }, until));
  const changed = demoQueue(startupMs, '8Mi');
  await showPlan(terminal, client, changed);
  await countRestarts(terminal, client, SERVICE_LABEL, async () => {
    await staging.apply(client, LINKED_CHANGE, [[StatefulServices, changed]]);
    await staging.follow(client, 'finished', (limited, until) =>
      showRollouts(terminal, limited, { namespace, until, follow: followServices, milestone }),
    );
  });
}

/** Counts restarts from the pods' UIDs, and not from what the operator says. */
async function countRestarts(
  terminal: Terminal,
  client: KubeClient,
  labelSelector: string | undefined,
  change: () => Promise<void>,
): Promise<void> {
  const uids = async (): Promise<string[]> =>
    (await client.list(Pods, { namespace: DEMO_NAMESPACE, labelSelector })).map(({ metadata }) => metadata.uid);
  const before = await uids();
  await change();
  const after = await uids();
  const kept = before.filter((uid) => after.includes(uid)).length;
  terminal.print('', `${counted(before.length - kept, 'pod')} restarted, ${kept} untouched.`);
}

/** In a pipe, one line for each wave and one for the end. */
function milestone(view: RolloutView): string | undefined {
  const { reason, current } = view.rollout.status ?? {};
  if (verdictOf(view) !== 'pending') return verdictOf(view);
  return reason === 'UpdatingPods' && !view.unseenChange ? `${current?.revision}/${current?.wave?.number}` : undefined;
}
