// The model must do as Kubernetes 1.34 was seen to do, or the simulator would prove nothing about a real cluster.
import { expect, test } from 'vitest';
import { PodDisruptionBudgets } from '../../src/kube/resources.ts';
import { clientOf } from './model/api.ts';
import { World } from './play.ts';

const PLAIN = { zones: 'abcd', firstOrdinal: 0, minReadySeconds: 0, controllerMs: 20, leader: 'none', userBudget: 0 };

async function cluster(layout) {
  const world = new World({ ...PLAIN, ...layout });
  const { workload, store, budgets } = world;
  await world.pass(1000);
  const pod = (name) => workload.pods.get(name);
  return {
    workload,
    pod,
    client: clientOf(world, { request: async (_, apply) => apply() }),
    budget: () => store.list('budgets')[0],
    evict: (name) => {
      const isAdmitted = budgets.admit(pod(name));
      if (isAdmitted) workload.delete(pod(name));
      return isAdmitted;
    },
    pass: (seconds) => world.pass(seconds * 1000),
  };
}

test('under OnDelete a change restarts nothing, and a lost pod returns on the new revision', async () => {
  const { workload, pod, pass } = await cluster();
  workload.setTemplate({ id: 2, flaw: 'none' });
  workload.delete(pod('db-1'));
  await pass(60);
  expect(['db-0', 'db-1'].map((name) => pod(name).revision)).toEqual(['v1', 'v2']);
});

test.for([true, false])('with OrderedReady %s, a broken db-0 outlasts an undo, and may block db-3', async (ordered) => {
  const { workload, pod, pass } = await cluster({ ordered });
  const good = workload.template;
  workload.setTemplate({ id: 2, flaw: 'crashes' });
  for (const name of ['db-0', 'db-3']) workload.delete(pod(name));
  await pass(60);
  workload.setTemplate(good);
  await pass(60);
  expect([pod('db-0').ready, pod('db-3') === undefined]).toEqual([false, ordered]);
});

test('a budget of one admits one of three evictions, and the next once that pod is Ready, if not yet available', async () => {
  const { workload, pod, evict, pass } = await cluster({ userBudget: 1, minReadySeconds: 60 });
  expect(['db-0', 'db-1', 'db-2'].map(evict)).toEqual([true, false, false]);
  await pass(5);
  expect([workload.isAvailable(pod('db-0')), evict('db-1')]).toEqual([false, true]);
});

test('a maxUnavailable budget over several sets admits another eviction while one set has no pods', async () => {
  const { workload, evict, pass } = await cluster({ userBudget: 1, setPerZone: true });
  workload.setTemplate({ id: 2, flaw: 'isRefused' });
  expect(evict('db-a-0')).toBe(true);
  await pass(5);
  expect(evict('db-b-0')).toBe(true);
});

test('locking a budget holds at once, and fails if a drain came first', async () => {
  const { client, budget, evict, pass } = await cluster({ userBudget: 1 });
  const lock = (seen) => client.update(PodDisruptionBudgets, { ...seen, spec: { ...seen.spec, minAvailable: 4 } });
  const beforeDrain = budget();
  evict('db-0');
  await expect(lock(beforeDrain)).rejects.toMatchObject({ code: 409 });
  await pass(5);
  await lock(budget());
  expect(evict('db-1')).toBe(false);
  await pass(5);
  expect(evict('db-1')).toBe(false);
});

test('an eviction with a wrong UID fails, yet spends the budget for two minutes, unless it is a dry run', async () => {
  const { client, budget, pass } = await cluster({ userBudget: 1 });
  const allowedAfter = async (seconds) => {
    await pass(seconds);
    return budget().status.disruptionsAllowed;
  };
  await expect(client.evict({ name: 'db-0' }, { uid: 'wrong', dryRun: true })).rejects.toMatchObject({ code: 409 });
  expect(await allowedAfter(1)).toBe(1);
  await expect(client.evict({ name: 'db-0' }, { uid: 'wrong' })).rejects.toMatchObject({ code: 409 });
  expect([await allowedAfter(115), await allowedAfter(10)]).toEqual([0, 1]);
});
