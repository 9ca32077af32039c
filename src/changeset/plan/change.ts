// Chooses the strategy for an object that exists and is to stay.
import { isDeepStrictEqual } from 'node:util';
import { isSameSubstance } from '../../kube/content.ts';
import { ApiError } from '../../kube/errors.ts';
import { dig } from '../../kube/field-set.ts';
import { withManagers } from '../../kube/managed-fields.ts';
import { controllerOf } from '../../kube/objects.ts';
import type { KubeObject, Manifest } from '../../kube/types.ts';
import type { Problem } from '../../kube/yaml/manifests.ts';
import { isOwnerKind } from '../../workload/owners.ts';
import { additionsCarried, hasGrown, leftToAdmission, repeatsAddition } from '../fields/injected.ts';
import { conflictsOf } from '../fields/managers.ts';
import { dryRunOver } from '../send.ts';
import { isAboutImmutability, isLimitOfApply, mayBeAboutDefinition } from '../server-problems.ts';
import { isStatefulSet, isWriting, type Step, type Write } from '../step.ts';
import { claimsLostToScaling } from './checks/claim-safety.ts';
import { type Change, type Planner, refused, stepFor, uncheckedNote, untouched } from './planner.ts';
import { planReplace, previewSuccessor, refusalToReplace } from './replace.ts';
import { canReselect, planReselect } from './reselect.ts';
import { planSetReplacement } from './stateful-set.ts';

/** The object's own step, after those for any other objects that must change with it. */
export async function planChange(planner: Planner, change: Change): Promise<Step[]> {
  const { target, live } = change;
  const steps = await chooseStrategy(planner, change);
  const own = steps.at(-1);
  if (!own?.after || !isWriting(own)) return steps;
  const problems = [
    ...selectorProblems(change, own.after),
    ...claimsLostToScaling(target.resource, live, own.after),
    ...(planner.permissions.forceConflicts ? [] : conflictsOf(live, own.after)),
  ];
  if (problems.length > 0) return [refused(target, live, problems)];
  const controller = controllerOf(live);
  if (controller) own.notes.push(`${controller.kind}/${controller.name} controls it, and may undo this change.`);
  return steps;
}

async function chooseStrategy(planner: Planner, change: Change): Promise<Step[]> {
  const { target, live, wanted, preferred, definedBy } = change;
  const tried = await tryInPlace(planner, change);
  if (!(tried instanceof ApiError)) {
    if (isSameSubstance(live, tried.after)) return [untouched(target, 'unchanged', live)];
    return [stepFor(target, { strategy: 'apply', live, ...tried })];
  }
  if (isAboutImmutability(tried)) return planImmutable(planner, change, tried);
  if (!definedBy || !mayBeAboutDefinition(tried)) return [planner.refusedByServer(target, tried, wanted, live)];
  const after = withManagers(wanted, change.managersFor(wanted));
  const notes = [uncheckedNote(definedBy)];
  return [
    stepFor(target, { strategy: 'apply', live, after, write: preferred ?? { body: after }, unchecked: true, notes }),
  ];
}

async function tryInPlace({ client }: Planner, change: Change): Promise<{ after: Manifest; write: Write } | ApiError> {
  const { target, live, wanted, preferred } = change;
  const dryRun = (write: Write): Promise<Manifest | ApiError> => dryRunOver(client, target, live, () => write);
  if (preferred?.serverSide) {
    const after = await dryRun(preferred);
    if (!(after instanceof ApiError || repeatsAddition(live, after))) return { after, write: preferred };
    // Server-side apply cannot remove a default that the manifest has made invalid, or repeat a key. An update can.
    if (after instanceof ApiError && after.code !== 422 && !isLimitOfApply(after)) return after;
  }
  const update = preferred && !preferred.serverSide ? preferred : { body: wanted };
  const { body, after } = await tryUpdate(change, update.body ?? wanted, (sent) => dryRun({ ...update, body: sent }));
  if (after instanceof ApiError) return after;
  if (update.manager) return { after, write: { ...update, body } };
  const managers = change.managersFor(after);
  return { after: withManagers(after, managers), write: { body: withManagers(body, managers) } };
}

/** An update carries what admission added earlier, unless admission would refuse that, or add it once more. */
async function tryUpdate(
  { live }: Change,
  whole: Manifest,
  dryRun: (body: Manifest) => Promise<Manifest | ApiError>,
): Promise<{ body: Manifest; after: Manifest | ApiError }> {
  const after = await dryRun(whole);
  const additions = additionsCarried(whole, whole.metadata.managedFields ? whole : live);
  const isHarmed = after instanceof ApiError || additions.some((path) => hasGrown(whole, after, path));
  const body = isHarmed ? await leftToAdmission(whole, additions, dryRun) : whole;
  return { body, after: body === whole ? after : await dryRun(body) };
}

async function planImmutable(planner: Planner, change: Change, error: ApiError): Promise<Step[]> {
  const { target, live, wanted } = change;
  const causes = planner.refusedByServer(target, error, wanted, live).problems ?? [];
  const reason = refusalToReplace(target.resource);
  if (reason) return [refused(target, live, [...causes, { message: reason }])];
  const preview = await previewSuccessor(planner, change);
  if (preview instanceof ApiError) return [planner.refusedByServer(target, preview, wanted, live)];
  const managers = change.managersFor(preview.after);
  const [body, after] = [withManagers(preview.body, managers), withManagers(preview.after, managers)];
  const problems = selectorProblems(change, after);
  if (problems.length > 0) return [refused(target, live, problems)];
  if (canReselect(target.resource) && changesSelector(live, after))
    return planReselect(planner, change, { body, after, causes });
  if (isStatefulSet(target.resource)) return planSetReplacement(planner, change, { body, after, causes });
  return [await planReplace(planner, change, { body, after, causes })];
}

/** A DaemonSet is let through, to be replaced with its pods if the user allows. */
function selectorProblems({ target: { resource }, live }: Change, after: Manifest): Problem[] {
  if (!isOwnerKind(resource) || resource.kind === 'DaemonSet' || canReselect(resource)) return [];
  if (!changesSelector(live, after)) return [];
  const message = 'with another selector it would lose its running pods. Keep the selector, or use a new name.';
  return [{ field: 'spec.selector', message }];
}

function changesSelector(live: KubeObject, after: Manifest): boolean {
  return !isDeepStrictEqual(dig(live, 'spec', 'selector'), dig(after, 'spec', 'selector'));
}
