// The promises, restated over the model's own records. Nothing here is imported from src.
// Each rule gets a pod that an operator is taking down, and returns what is wrong with that, if anything.

const GRACE_MS = 29_000;

function oneZone({ pod, othersDown }) {
  const other = othersDown.find(({ zone }) => zone !== pod.zone);
  return other && `${other.name} of another zone is unavailable`;
}

function limits({ pod, seats, othersDown, spec, layout, by }) {
  const zoneSize = seats.filter(({ zone }) => zone === pod.zone).length;
  const most = { '50%': Math.max(1, zoneSize >> 1), '100%': zoneSize }[spec.maxUnavailable] ?? spec.maxUnavailable;
  const least = spec.minAvailable === 'majority' ? (seats.length >> 1) + 1 : spec.minAvailable;
  if (othersDown.length + 1 > most) return `that is more than maxUnavailable ${spec.maxUnavailable}`;
  if (seats.length - othersDown.length - 1 < least) return `that leaves fewer than minAvailable ${spec.minAvailable}`;
  return layout.userBudget > 0 && by === 'deletion' && "that goes around the user's budget";
}

function orderedReady({ pod, layout, seats, othersDown }) {
  const position = (name) => seats.findIndex((seat) => seat.name === name);
  const lower = othersDown.find(({ set, name }) => set === pod.set && position(name) < position(pod.name));
  return layout.ordered && lower && `its OrderedReady set cannot recreate it while ${lower.name} is down`;
}

function checks({ pod, layout, heard, settledPods, isRollback }) {
  if (isRollback) return undefined;
  const unproven = layout.gates && settledPods.find(({ uid }) => heard.get(`/gate ${uid}`) !== 'Passed');
  if (unproven) return `the gate has not passed on ${unproven.name}`;
  const isAsked = layout.leader === 'check' || layout.leader === 'handover';
  const answer = heard.get(`/leader ${pod.uid}`) ?? 'Failed';
  return isAsked && settledPods.includes(pod) && answer === 'Failed' && 'it has not said whether it leads';
}

function leaderLast({ pod, workload, layout, seats, leaderHasMoved }) {
  if (workload.leader !== pod || leaderHasMoved || seats.length === 1) return undefined;
  if (layout.leader === 'handover') return 'it leads, and has not handed over';
  const isBehind = (other) => other && other !== pod && other.template !== workload.template;
  const follower = seats.find((seat) => isBehind(seat.pod) && workload.isAvailable(seat.pod));
  return follower && `it leads, and ${follower.name} has yet to restart`;
}

function hooks({ pod, layout, by, isRollback, referee }) {
  if (layout.hooks === 'none' || isRollback) return undefined;
  if (!referee.openZones.has(pod.zone)) return 'beforeZone has not run';
  return by !== 'hook' && !referee.preparedPods.has(pod.uid) && 'beforePod has not run';
}

function pacing({ pod, layout, isRollback, referee, now }) {
  if (isRollback) return undefined;
  if (layout.approval && !referee.approvedZones.has(pod.zone)) return 'its zone is not approved';
  const last = referee.lastRestart;
  const isEarly = last && last.zone !== pod.zone && now - last.at < layout.soakSeconds * 1000;
  return isEarly && `zone ${last.zone} has not soaked`;
}

/** A wave whose beforePod hooks have begun may end, so one with hooks is judged when it begins. */
function notDelayed(facts) {
  return facts.layout.hooks === 'none' && findDelay(facts);
}

export function findDelay({ layout, isRollback, isFrozen, lookedAt, now }) {
  if (isRollback) return undefined;
  if (isFrozen) return 'changes are frozen';
  // The window is open in each even minute.
  const closedAt = now - (now % 120_000) + 60_000;
  return layout.windows && lookedAt >= closedAt && 'its window is closed';
}

function differs({ pod, workload, inPlace }) {
  const hasOtherSpec = inPlace && ['size', 'image'].some((part) => pod.given[part] !== workload.template.parts[part]);
  // A pod that is still down after a reload or a resize gets the restart that it would have had without them.
  // So does one whose container restarted as its config changed, since nobody can tell which version it read.
  const isOwedRestart =
    inPlace && (inPlace.needsRestart(pod) || (!pod.ready && (pod.wasChangedGently || pod.mayHaveReadConfig)));
  const isCurrent =
    pod.template === workload.template && pod.config === workload.config && !hasOtherSpec && !isOwedRestart;
  return isCurrent && !pod.mustRestart && !pod.mayRestart && 'it runs what it should';
}

function admitted({ workload, by, isRollback }) {
  return workload.template.flaw === 'isRefused' && by !== 'resize' && !isRollback && 'its successor would be refused';
}

function notPaused({ spec }) {
  return spec.paused && 'the rollout is paused';
}

function pulled({ pod, by, referee, isRollback, layout, workload }) {
  const isNew = pod.template !== workload.template && !referee.createdFrom.has(`${pod.zone} ${workload.template.id}`);
  const needsImage = by === 'image' || (layout.pull && isNew);
  return needsImage && !isRollback && !referee.pulledOn.has(`node-${pod.zone}`) && 'its node has not pulled the image';
}

function once({ pod, by, referee, inPlace }) {
  const isExcused = !inPlace || by === 'hook' || pod.mayRestart || pod.mustRestart || referee.hasHadRivals;
  return !isExcused && referee.restartedPods.has(pod.name) && 'it has restarted for this change already';
}

/** A pod is recreated only if something differs that no method can change, or a method has failed on it. */
function cheapest({ pod, by, workload, inPlace, layout }) {
  if (!inPlace || (by !== 'deletion' && by !== 'eviction') || pod.mustRestart || pod.mayRestart) return undefined;
  const differing = ['size', 'image', 'other'].filter(
    (part) => pod.template.parts[part] !== workload.template.parts[part],
  );
  const restartsTwice = layout.update.sizes === 'restart' && differing.includes('size') && differing.includes('image');
  const hasFailed = pod.annotations?.['belay.dev/update']?.includes('fallback');
  return !differing.includes('other') && !restartsTwice && !hasFailed && 'it could have been changed in place';
}

function oneZoneChanging({ pod, seats }) {
  // Taking back a size that was never given changes nothing that runs.
  const isAsked = ({ given, template }) => ['size', 'image'].some((part) => given[part] !== template.parts[part]);
  const isChanging = (other) =>
    other && isAsked(other) && (other.resizing?.type === 'PodResizeInProgress' || other.seen < other.generation);
  const other = seats.find((seat) => seat.zone !== pod.zone && isChanging(seat.pod));
  return other && `${other.name} of another zone is still being changed`;
}

const FOR_EVERY_POD = { 'promise 3': differs, pause: notPaused };
const FOR_HEALTHY_PODS = {
  'promise 1': oneZone,
  'promise 2': limits,
  'promise 5': checks,
  'promise 9': admitted,
  ordering: orderedReady,
  leader: leaderLast,
  hooks,
  pacing,
  delays: notDelayed,
  pulled,
  'one restart': once,
  cheapest,
};
const FOR_GENTLE_CHANGES = {
  'promise 1': oneZone,
  'one zone': oneZoneChanging,
  'promise 5': checks,
  pacing,
  delays: notDelayed,
};

/** The first rule that is broken, as `[name, reason]`. */
export function findBreach(facts, forHealthyPods = FOR_HEALTHY_PODS, forEveryPod = FOR_EVERY_POD) {
  const { pod, now } = facts;
  // One that has only just turned unready is owed the same care as a healthy one.
  const isPastHope = !pod.ready && (!pod.isOriginal || now - pod.changedAt >= GRACE_MS);
  for (const [name, rule] of Object.entries({ ...forEveryPod, ...(isPastHope ? {} : forHealthyPods) })) {
    const reason = rule(facts);
    if (reason) return [name, reason];
  }
  return undefined;
}

/** For a change that leaves the pod running. Doing one needlessly is no breach. */
export function findGentleBreach(facts) {
  return findBreach(facts, FOR_GENTLE_CHANGES, { pause: notPaused });
}
