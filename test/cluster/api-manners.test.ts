// What client-go and kstatus lead users to expect.
import { StatefulRollouts } from '../../src/api/rollout/resource.ts';
import { StatefulServices } from '../../src/api/service/resource.ts';
import { KubeClient } from '../../src/kube/client/client.ts';
import { ConfigMaps, Namespaces } from '../../src/kube/resources.ts';
import { failure, writeKubeconfig } from '../support/api-proxy.ts';
import { client, isBefore } from '../support/cluster.ts';
import { configMap, rollout, statefulSet } from '../support/manifests.ts';
import { service } from '../support/services.ts';
import { test } from '../support/stage.ts';

const { cluster, user } = client.transport.connection;

test.concurrent("plan and apply pass on the API server's warnings, once each", async ({ stage, expect }) => {
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await client.patch(Namespaces, { name: stage.namespace }, { metadata: { labels } });
  const input = ['a', 'b'].map((name) => JSON.stringify(statefulSet({ name, replicas: 0 }))).join('\n');
  for (const command of ['plan', 'apply']) {
    const { code, stdout, stderr } = await stage.belay([command, '-f', '-', '-o', 'json'], { input });
    expect(stderr.match(/^Warning: would violate PodSecurity "restricted:latest": /gm)).toHaveLength(1);
    expect([code, typeof JSON.parse(stdout)]).toEqual([0, 'object']);
  }
});

test
  .skipIf(isBefore('1.33'))
  .concurrent(
    'a deprecated kind draws a warning where the user names it, not where Belay reads it',
    async ({ stage, expect }) => {
      const inner = `${stage.namespace}-inner`;
      const apply = (name, kind) =>
        stage.belay(['apply', '-f', '-', '-c', name], {
          input: JSON.stringify({ apiVersion: 'v1', kind, metadata: { name } }),
        });
      await apply(inner, 'Namespace');
      await apply('old', 'Endpoints');
      expect(await stage.belay(['revert', inner, '--dry-run'])).toMatchObject({ code: 0, stderr: '' });
      // It reads the object before it deletes it, and that must not use up the warning.
      expect((await stage.belay(['delete', 'endpoints/old'])).stderr).toMatch(
        /^Warning: v1 Endpoints is deprecated.*\n$/,
      );
      await client.delete(Namespaces, { name: inner }, {});
    },
  );

test.concurrent('the operator outlasts a failed first list, and logs warnings with no control character', async ({
  stage,
  spawnBelay,
  expect,
}) => {
  const proxy = await stage.proxy();
  const warning = Buffer.from('299 - "clear \u009b2J"').toString('latin1');
  const failed = new Set();
  proxy.intercept = ({ resource, query }) => {
    if (!query.limit || failed.has(resource)) return undefined;
    failed.add(resource);
    return { ...failure(500, 'etcd \u009b2J'), headers: { warning } };
  };
  const operator = spawnBelay(['operator', '-n', stage.namespace], { kubeconfig: proxy.kubeconfig });
  await operator.printed('operator ready');
  const { stdout } = await operator.stop();
  expect(stdout).not.toContain('\u009b');
  const lines = stdout.trim().split('\n').map(JSON.parse);
  expect(lines.filter((line) => line.warning)).toMatchObject([{ level: 'warn', warning: 'clear \u009b2J' }]);
  expect(lines).toContainEqual(expect.objectContaining({ msg: 'list failed', error: 'etcd \u009b2J' }));
});

test.concurrent("one API's 401 does not fail a deletion of another's object", async ({ stage, expect }) => {
  await stage.apply({ ...configMap({}), metadata: { name: 'old' } });
  const proxy = await stage.proxy();
  proxy.intercept = ({ path }) => path === '/apis/autoscaling/v2' && failure(401);
  const result = await stage.belay(['delete', 'configmap/old'], { kubeconfig: proxy.kubeconfig });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(await stage.get(ConfigMaps, 'old')).toBeUndefined();
});

test.concurrent('every part of an impersonation reaches the server as it is written', async ({ stage, expect }) => {
  const extra = { 'example.com/team (a)': ['zürich', 'two'] };
  const as = { ...user, as: 'zoë', 'as-uid': '7', 'as-groups': ['数据'], 'as-user-extra': extra };
  const other = KubeClient.connect({ kubeconfig: await writeKubeconfig(cluster, as, stage.signal) });
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const { status } = await other.request({ method: 'POST', path, body: {} });
  expect(status.userInfo).toEqual({ username: 'zoë', uid: '7', groups: ['数据', 'system:authenticated'], extra });
});

test.concurrent('a resource that no operator has seen lags its generation', async ({ stage, expect }) => {
  await stage.apply([rollout(), service()]);
  for (const resource of [StatefulRollouts, StatefulServices]) {
    expect((await stage.get(resource, 'db')).status).toEqual({ observedGeneration: -1 });
  }
});
