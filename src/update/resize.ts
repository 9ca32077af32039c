import { hasCode } from '../kube/errors.ts';
import { parseQuantity } from '../kube/quantity.ts';
import { Pods } from '../kube/resources.ts';
import type { Condition, Container, Pod, PodTemplate } from '../kube/types.ts';
import { type Drift, templatesOf } from '../members/drift.ts';
import { fallbackOf, fieldDigest, hasSeenSpec, progressOf } from '../members/progress.ts';
import { containersOf, containerStatusOf, runningContainer } from '../workload/pod.ts';
import { fieldAt, patchOfFields, type TemplatePath, writtenAt } from '../workload/template-fields.ts';
import { begin, beginning, fallingBack, fieldsOf, noting, wantedOf, withMetadata } from './in-place.ts';
import type { Chore, UpdateMethod } from './method.ts';
import { containerIds, restartObjection, withdraw } from './restart.ts';

const RESOURCES = ['cpu', 'memory'];
/** A quota or LimitRange that refuses the size would refuse a recreated pod too. */
const BARS_NEW_PODS = /exceeded quota|per (Container|Pod) is/;

const isSize = ([, , , name, , resource = '']: TemplatePath): boolean =>
  name === 'resources' && RESOURCES.includes(resource);

/** Changes a running container's CPU and memory, through pods/resize. */
export const resize: UpdateMethod = {
  name: 'Resize',
  verb: 'resizing',

  covers(drift, roster, subject) {
    const [field] = fieldsOf([drift], isSize);
    if (!field) return undefined;
    const wanted = wantedOf(roster, subject);
    const { own = wanted } = templatesOf(roster, subject.member.set, subject.pod);
    if (!runningContainer(own.spec, field[2])) return { why: 'an init container cannot be resized' };
    const variable = findVariable(own, sizesOf([drift], wanted));
    if (variable) return { why: `it reaches the variable ${variable}` };
    if (writtenAt(wanted, field) === undefined) return { why: 'a request or limit cannot be taken from a running pod' };
    if (qosOf(own) !== qosOf(wanted)) return { why: `the pod's QoS class changes to ${qosOf(wanted)}` };
    if (!roster.spec.update?.resize) return { hint: 'update.resize: true' };
    if (roster.lacks?.resize) return { why: roster.lacks.resize };
    return (resize.restarts([drift], roster, subject).length > 0 && restartObjection(roster, subject)) || true;
  },

  restarts(drift, roster, subject) {
    const wanted = wantedOf(roster, subject);
    // Someone may have given the pod this size already. The kubelet then has nothing to restart for.
    const changing = sizesOf(drift, wanted).filter((field) => fieldAt(subject.pod, field) !== fieldAt(wanted, field));
    const restarting = changing.filter(([, , name, , , resource]) =>
      runningContainer(wanted.spec, name)?.resizePolicy?.some(
        (policy) => policy.resourceName === resource && policy.restartPolicy === 'RestartContainer',
      ),
    );
    return [...new Set(restarting.map(([, , name = '']) => name))];
  },

  async start(client, roster, target, { dryRun }) {
    const wanted = wantedOf(roster, target);
    const fields = sizesOf(target.member.drift, wanted);
    const send = (pod: Pod, options: { dryRun: boolean }): Promise<Pod> => {
      const chore = resizing(
        pod,
        fields.map((field) => [field, writtenAt(wanted, field)]),
      );
      return client.patch(Pods, chore.ref, chore.patch, { ...chore.options, ...options });
    };
    const sizes = fields.map((field) => ({ path: [...field], digest: fieldDigest(wanted, field) }));
    const refusal = await send(target.pod, { dryRun: true }).then(
      (sized) => sizes.some(({ path, digest }) => fieldDigest(sized, path) !== digest) && 'a webhook changes it',
      (error: unknown) =>
        hasCode(error, 400, 403, 404, 422) && !BARS_NEW_PODS.test(error.message)
          ? error.message
          : Promise.reject(error),
    );
    if (dryRun) return;
    if (refusal) {
      await begin(client, roster, target, {
        progress: fallingBack(roster, target, `the resize is refused: ${refusal}`),
      });
      return;
    }
    const restarted = resize.restarts(target.member.drift, roster, target);
    const present = restarted.length > 0 ? await withdraw(client, target) : target;
    const restart = restarted.length > 0 ? containerIds(present.pod, restarted) : undefined;
    // The subresource drops annotations, so the note goes first.
    await send(await begin(client, roster, present, { fields, isLater: true, progress: { sizes, restart } }), {
      dryRun: false,
    });
  },

  pending(roster, { member, pod }) {
    const fields = touchedSizes(pod);
    if (fields.length === 0 || fallbackOf(roster, member.set, pod)) return undefined;
    const hasCondition = pod.status?.conditions?.some(
      ({ type, status }) => type.startsWith('PodResize') && status === 'True',
    );
    const isDone =
      hasSeenSpec(pod) &&
      !hasCondition &&
      fields.every((field) => fieldAt(asRunning(pod), field) === fieldAt(pod, field));
    return isDone ? undefined : 'is being resized';
  },

  /** A size that the kubelet will not give is taken back first, since the scheduler counts it against the node. */
  chores(roster, subject) {
    const { member, pod } = subject;
    const failure = touchedSizes(pod).length > 0 ? failureOf(pod) : undefined;
    if (!failure) return [];
    if (!fallbackOf(roster, member.set, pod) && fieldsOf(member.drift, isSize).length === 0) {
      const why = `the resize ${failure.reason === 'Error' ? 'failed' : `is ${failure.reason?.toLowerCase()}`} on its node`;
      return [noting(pod, fallingBack(roster, subject, why, { needsRoom: failure.reason === 'Infeasible' }))];
    }
    const earlier = touchedSizes(pod).map((field): [TemplatePath, string | undefined] => [
      field,
      writtenAt(asRunning(pod), field),
    ]);
    const undone = earlier.filter(([field, value]) => value && fieldAt(asRunning(pod), field) !== fieldAt(pod, field));
    return undone.length > 0 ? [resizing(pod, undone)] : [];
  },

  simulate(roster, target) {
    const fields = sizesOf(target.member.drift, wantedOf(roster, target));
    return withMetadata(target.pod, beginning(roster, target, { fields }).metadata);
  },
};

/** The sizes that differ. A request that is left out follows its limit, so it changes with that. */
function sizesOf(drift: Drift[], wanted: PodTemplate): TemplatePath[] {
  const fields = fieldsOf(drift, isSize);
  const requests = fields.map((field) => field.with(4, 'requests'));
  const implied = requests.filter(
    ([, , name, , , resource = '']) => !runningContainer(wanted.spec, name)?.resources?.requests?.[resource],
  );
  return [...new Map([...fields, ...implied].map((field) => [field.join(), field])).values()];
}

function touchedSizes(pod: Pod): TemplatePath[] {
  return (progressOf(pod).fields ?? []).flatMap(({ path, digest }) => (isSize(path) && !digest ? [path] : []));
}

function resizing({ metadata }: Pod, sizes: [TemplatePath, string | undefined][]): Chore {
  const patch = { ...patchOfFields(sizes), metadata: { resourceVersion: metadata.resourceVersion } };
  return { resource: Pods, ref: metadata, patch, options: { type: 'strategic', subresource: 'resize' } };
}

/** The pod with the sizes that its containers really have. */
function asRunning(pod: Pod): PodTemplate {
  const sized = ({ name }: Container): Container => ({ name, resources: containerStatusOf(pod, name)?.resources });
  return { spec: { containers: pod.spec.containers.map(sized), initContainers: pod.spec.initContainers?.map(sized) } };
}

/** A condition can be left from the request before. */
function failureOf({ metadata: { generation = 0 }, status }: Pod): Condition | undefined {
  return status?.conditions?.find(
    ({ type, status: value, reason, observedGeneration = generation }) =>
      value === 'True' &&
      observedGeneration >= generation &&
      (type === 'PodResizePending' || (type === 'PodResizeInProgress' && reason === 'Error')),
  );
}

function findVariable({ spec }: PodTemplate, fields: TemplatePath[]): string | undefined {
  const variables = containersOf(spec).flatMap(({ name: owner, env = [] }) =>
    env.filter(({ valueFrom: { resourceFieldRef: used } = {} }) =>
      fields.some(
        ([, , name, , bound, resource]) =>
          used?.resource === `${bound}.${resource}` && (used.containerName || owner) === name,
      ),
    ),
  );
  return variables[0]?.name;
}

function qosOf({ spec }: PodTemplate): string {
  const sizes = containersOf(spec).flatMap(({ resources: { requests = {}, limits = {} } = {} }) =>
    RESOURCES.map((resource) =>
      [requests[resource] ?? limits[resource], limits[resource]].map((size) => parseQuantity(size ?? 0)),
    ),
  );
  if (!sizes.flat().some(Boolean)) return 'BestEffort';
  return sizes.every(([request, limit]) => limit && request === limit) ? 'Guaranteed' : 'Burstable';
}
