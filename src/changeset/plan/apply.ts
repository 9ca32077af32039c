import { FIELD_MANAGER } from '../../api/group.ts';
import type { KubeClient } from '../../kube/client.ts';
import { substanceOf } from '../../kube/content.ts';
import { ApiError, tolerating } from '../../kube/errors.ts';
import type { SourcedManifest } from '../../kube/manifests.ts';
import { inParallel } from '../../kube/parallel.ts';
import type { KubeObject, Manifest } from '../../kube/types.ts';
import { managersAfter, ownerOf, withKeptFields } from '../managers.ts';
import { mergeManifest } from '../merge.ts';
import { inOrder } from '../order.ts';
import { withEncodedData } from '../secrets.ts';
import { send } from '../send.ts';
import { isAboutInput } from '../server-problems.ts';
import type { Step } from '../step.ts';
import { type Change, planChange } from './change.ts';
import { withCoverageNotes } from './coverage.ts';
import { planCreate } from './create.ts';
import { orRefusal, type Permissions, Planner, refused, skipIfUnmanaged, stepFor, uncheckedNote } from './planner.ts';
import { type Placement, type Resolved, resolveManifests } from './resolve.ts';
import { withRivalsRefused } from './rivals.ts';
import { withPodsStillSelected } from './selecting.ts';

/** What a manifest means for an object that exists. */
type ChangeOf = (object: Resolved, live: KubeObject) => Change;

/** The steps that would bring the cluster to these manifests, in order. It writes nothing. */
export async function planApply(
  client: KubeClient,
  manifests: SourcedManifest[],
  options: Placement & Permissions & { changeOf?: ChangeOf },
): Promise<Step[]> {
  const encoded = manifests.map(({ manifest, origin }) => ({ manifest: withEncodedData(manifest), origin }));
  const batch = encoded.map(({ manifest }) => manifest);
  const planner = new Planner(client, options, batch);
  const resolved = await resolveManifests(planner.discovery, encoded, options);
  const steps = await inParallel(resolved, async (object) =>
    (await planObject(planner, object, options.changeOf ?? merging)).map((step) => ({
      ...step,
      origin: object.origin,
    })),
  );
  const checked = await withRivalsRefused(client, steps.flat());
  return withCoverageNotes(client, inOrder(await withPodsStillSelected(client, checked)));
}

async function planObject(planner: Planner, object: Resolved, changeOf: ChangeOf): Promise<Step[]> {
  const { client } = planner;
  const { definedBy, served } = object;
  const manifest = substanceOf(object.manifest);
  const write = { body: manifest, serverSide: true, manager: FIELD_MANAGER };
  const unchecked = (awaited: string): Step[] => [
    stepFor(object, { strategy: 'create', after: manifest, write, unchecked: true, notes: [uncheckedNote(awaited)] }),
  ];
  if (definedBy && !served) return unchecked(definedBy);

  // Asking first whether it could be created saves a read for each new object.
  const created = await orRefusal(send(client, object, write, { dryRun: true }));
  if (!(created instanceof ApiError)) return [await planCreate(planner, object, write, created as Manifest)];
  const live = await orRefusal(tolerating([404], client.get(object.resource, object)));
  if (live && !(live instanceof ApiError)) return planExisting(planner, { ...object, manifest }, live, changeOf);
  const awaited = planner.awaitedBy(created) ?? (isAboutInput(created) ? definedBy : undefined);
  return awaited ? unchecked(awaited) : [planner.refusedByServer(object, created, manifest)];
}

async function planExisting(planner: Planner, object: Resolved, live: KubeObject, changeOf: ChangeOf): Promise<Step[]> {
  const skipped = skipIfUnmanaged(object, live);
  if (skipped) return [skipped];
  if (live.metadata.deletionTimestamp) {
    return [refused(object, live, [{ message: 'it is being deleted. Wait until it has gone, then apply again.' }])];
  }
  return planChange(planner, changeOf(object, live));
}

function merging(object: Resolved, live: KubeObject): Change {
  const manifest = withKeptFields(object.manifest, live);
  const { manager, operation } = ownerOf(live);
  const wanted = mergeManifest(live, manifest);
  return {
    target: object,
    live,
    wanted,
    preferred: operation === 'Apply' ? { body: manifest, serverSide: true, manager } : { body: wanted, manager },
    managersFor: (after) => managersAfter(live, manifest, after),
    definedBy: object.definedBy,
  };
}
