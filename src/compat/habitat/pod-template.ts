// This is API. Any difference from the Habitat operator's template, even of order, restarts the pods that it made.
import { labelsFor, PEER_FILE, RING_KEY, USER_CONFIG_KEY } from './resource.ts';
import { type HabitatSpec, ringOf } from './spec.ts';

export const DEFAULT_COPY_IMAGE = 'busybox:1.37.0';
export const CLAIM_NAME = 'persistent';

const PEER_FOLDER = '/habitat-operator';
const PEER_PATH = 'peer-ip';
const MAX_VOLUME_NAME_LENGTH = 63;
// The patterns pass over the kubelet's own `..data`. The target is an argument, so no text of the spec is run.
const COPY_SCRIPT =
  'set -e; for file in /mnt/files/* /mnt/files/.[!.]*; do if [ -f "$file" ]; then cp -L "$file" "$1/"; fi; done';

/** What one field of the spec adds to the pod. */
interface Part {
  volumes: object[];
  mount: { name: string; mountPath: string; readOnly?: boolean };
  initContainer?: object;
}

export function podTemplateOf(name: string, spec: HabitatSpec, copyImage: string): object {
  const { image, env, service, persistentStorage } = spec;
  const { topology, configSecretName, filesSecretName, ringSecretName } = service;
  const parts: Part[] = [peerFile()];
  if (configSecretName) parts.push(userConfig(configSecretName, `/hab/user/${service.name}/config`));
  if (filesSecretName) parts.push(files(filesSecretName, `/hab/svc/${service.name}/files`, copyImage));
  if (persistentStorage)
    parts.push({ volumes: [], mount: { name: CLAIM_NAME, mountPath: persistentStorage.mountPath } });
  if (ringSecretName) parts.push(ringKey(ringSecretName));
  const volumeMounts = parts.map(({ mount }) => mount);
  return {
    metadata: { labels: { ...labelsFor(name), topology, 'operator.habitat.sh/topology': topology } },
    spec: {
      initContainers: parts.flatMap(({ initContainer }) => initContainer ?? []),
      containers: [{ name: 'habitat-service', image, args: argumentsOf(service), env, volumeMounts }],
      volumes: parts.flatMap(({ volumes }) => volumes),
    },
  };
}

function argumentsOf({ group, channel, topology, bind = [], ringSecretName }: HabitatSpec['service']): string[] {
  const flags: [string, string | undefined][] = [
    ['--group', group],
    ['--channel', channel],
    ['--topology', topology],
    ['--peer-watch-file', `${PEER_FOLDER}/${PEER_PATH}`],
    ...bind.map((to): [string, string] => ['--bind', `${to.name}:${to.service}.${to.group}`]),
    ['--ring', ringSecretName && ringOf(ringSecretName)],
  ];
  return flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
}

function peerFile(): Part {
  return {
    volumes: [{ name: 'config', configMap: { name: PEER_FILE, items: [{ key: PEER_FILE, path: PEER_PATH }] } }],
    mount: { name: 'config', mountPath: PEER_FOLDER, readOnly: true },
  };
}

function userConfig(secretName: string, mountPath: string): Part {
  const items = [{ key: USER_CONFIG_KEY, path: USER_CONFIG_KEY }];
  return {
    volumes: [{ name: 'user-config', secret: { secretName, items } }],
    mount: { name: 'user-config', mountPath },
  };
}

/** The supervisor changes the owner and mode of these files, so it is given copies. */
function files(secretName: string, mountPath: string, image: string): Part {
  const mount = { name: 'files', mountPath };
  return {
    volumes: [
      { name: 'files-secrets', secret: { secretName } },
      { name: 'files', emptyDir: {} },
    ],
    mount,
    initContainer: {
      name: 'copy-files',
      image,
      command: ['sh', '-c', COPY_SCRIPT, 'copy-files', mountPath],
      volumeMounts: [{ name: 'files-secrets', mountPath: '/mnt/files' }, mount],
    },
  };
}

function ringKey(secretName: string): Part {
  const name = secretName.length <= MAX_VOLUME_NAME_LENGTH ? secretName : RING_KEY;
  return {
    volumes: [{ name, secret: { secretName, items: [{ key: RING_KEY, path: `${secretName}.sym.key` }] } }],
    mount: { name, mountPath: '/hab/cache/keys' },
  };
}
