import { SECRET } from '../conduct-referee.ts';

const GOOD_IMAGE = 'app:0-none';
const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } };
const FOREIGN_SET = {
  replicas: 0,
  template: { spec: { containers: [] } },
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: CLAIM }],
};
const action = (path) => ({ http: { port: 80, path } });

/** The owner of the services. `wishes` holds what each should be, as plain values, from which the referee judges too. */
export class User {
  wishes = new Map();
  #world;
  #serial = 0;

  constructor(world) {
    const { layout } = world;
    this.#world = world;
    for (const [index, [name, providers]] of Object.entries(layout.links).entries()) {
      const values = { image: GOOD_IMAGE, setting: 0, token: 0, size: 2, password: `${SECRET}${name}` };
      const traits = layout.traits[index];
      // A majority of two leaves no room to roll.
      const minAvailable = traits.replicas > 2 ? traits.minAvailable : 0;
      this.wishes.set(name, { name, providers: [...providers], ...traits, minAvailable, ...values });
    }
  }

  /** Dependants come first, and so start without their providers. */
  install() {
    const { server, layout } = this.#world;
    const wishes = [...this.wishes.values()].toReversed();
    for (const wish of wishes) this.#storeSecret(wish);
    for (const wish of wishes) this.#store(wish);
    if (layout.neighbour === 'none') return;
    if (layout.neighbour === 'name') server.put('StatefulSet', { metadata: { name: 'broken' }, spec: FOREIGN_SET });
    const providers = [layout.neighbour === 'provider' ? 'nobody' : 'a'];
    const wish = { ...wishes[0], name: 'broken', providers, isBroken: layout.neighbour === 'template' };
    this.#storeSecret(wish);
    this.#store(layout.neighbour === 'spec' ? { ...wish, replicas: -1 } : wish);
  }

  /** What a pod of a service should run once all is done, in the form that `Cluster.wouldRun` gives. */
  wanted({ image, setting, token, password, providers, replicas, listsPeers, usesEnv }) {
    const size = (count) => (listsPeers ? ` size=${count}` : '');
    const links = providers
      .map((name) => this.wishes.get(name))
      .map((it) => ` link=${it.token},${it.password}${size(it.replicas)}`);
    return `${image} setting=${setting} token=${token} password=${password}${size(replicas)}${links.join('')}${usesEnv ? ` env=${password}` : ''}`;
  }

  /** The changes of an event, by service. */
  changesFor({ kind, flaw, by, size }, wish) {
    const serial = ++this.#serial;
    const image = `app:${serial}-${flaw === 'failsGate' && !wish.gates ? 'none' : (flaw ?? 'none')}`;
    const fields = {
      changeImage: { image },
      revertImage: { image: GOOD_IMAGE },
      changeSetting: { setting: serial },
      changeExport: { token: serial },
      changeExportAndDependants: { token: serial },
      rotateSecret: { password: `${SECRET}${serial}` },
      scale: { replicas: Math.min(5, Math.max(wish.minAvailable ? 3 : 1, wish.replicas + by)) },
      resize: { size },
      breakTemplate: { isBroken: true },
    }[kind];
    const dependants =
      kind === 'changeExportAndDependants'
        ? [...this.wishes.values()].filter(({ providers }) => providers.includes(wish.name))
        : [];
    return fields && [[wish, fields], ...dependants.map((other) => [other, { setting: serial }])];
  }

  /** Makes changes at one moment, as `belay apply` does. */
  change(changes) {
    this.#world.referee.changing(() => {
      for (const [wish, fields] of changes) {
        Object.assign(wish, fields);
        if (fields.password) this.#storeSecret(wish);
        else if (!wish.isRemoved) this.#store(wish);
      }
    });
  }

  remove(wish) {
    wish.isRemoved = true;
    this.#world.referee.surprise();
    this.#world.server.remove('StatefulService', wish.name);
  }

  /** Whether nothing of its own keeps a service from finishing. */
  isSound({ name, image, isBroken, size }) {
    const { server, layout } = this.#world;
    const claims = server
      .list('PersistentVolumeClaim')
      .filter(({ metadata }) => metadata.name.startsWith(`data-${name}-`));
    const fits = layout.claimsCanGrow || claims.every(({ spec }) => parseInt(spec.resources.requests.storage) >= size);
    return image.endsWith('none') && !isBroken && fits;
  }

  correct(how) {
    for (const wish of [...this.wishes.values()].filter((it) => !this.isSound(it))) {
      const mended = how === 'revert' ? GOOD_IMAGE : `app:${++this.#serial}-none`;
      const size = this.#world.layout.claimsCanGrow ? wish.size : 1;
      this.change([[wish, { isBroken: false, size, image: wish.image.endsWith('none') ? wish.image : mended }]]);
    }
  }

  retry({ name }) {
    const { server, referee, note } = this.#world;
    note(() => `the user retries ${name}`);
    referee.allowRestart(name);
    server.patch(
      'StatefulRollout',
      { name },
      { metadata: { annotations: { 'belay.dev/retry': `retry-${++this.#serial}` } } },
    );
  }

  #storeSecret({ name, password }) {
    this.#world.referee.secrecy.keep(password);
    this.#world.server.put('Secret', { metadata: { name: `${name}-auth` }, data: { password: btoa(password) } });
  }

  #store(wish) {
    const { server } = this.#world;
    const { name, image, replicas, setting, token, providers, maxUnavailable, minAvailable } = wish;
    const size = (list) => (wish.listsPeers ? ` size={{ ${list}.size }}` : '');
    const links = providers.map(
      (it) =>
        ` link={{ links.${it}.properties.token }},{{ links.${it}.properties.password }}${size(`links.${it}.instances`)}`,
    );
    const own = `setting={{ properties.setting }} token={{ properties.token }} password={{ properties.password }}${size('peers')}`;
    const password = { name: `${name}-auth`, key: 'password' };
    const spec = {
      image,
      replicas,
      ports: [{ name: 'app', port: 80 }],
      storage: [{ name: 'data', size: `${wish.size}Gi`, mountPath: '/data' }],
      properties: { setting, token },
      secretProperties: { password },
      exports: ['token', 'password'],
      links: Object.fromEntries(providers.map((it) => [it, { statefulService: it }])),
      config: {
        mountPath: '/etc/app',
        files: { 'app.conf': own + links.join('') + (wish.isBroken ? '{{ nothing }}' : '') },
      },
      ...(wish.usesEnv && { env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: password } }] }),
      ...(wish.hooks && {
        scaling: { beforeJoin: [action('/join')], beforeRemove: [{ ...action('/remove'), runOn: 'Peer' }] },
      }),
      rollout: {
        maxUnavailable,
        minAvailable,
        waveTimeout: '30s',
        onFailure: wish.rollback ? 'Rollback' : 'Halt',
        ...(wish.gates && { gates: [{ name: 'healthy', ...action('/gate') }] }),
      },
    };
    server.put('StatefulService', { metadata: { name }, ...server.get('StatefulService', name), spec });
  }
}
