import { toDotPath } from 'zod/v4/core';
import { dataKey } from '../../api/fields.ts';
import { SERVICE_NAME, SERVICE_NAME_RULE, type StatefulService } from '../../api/service/resource.ts';
import { type ServiceSpec, serviceSpec } from '../../api/service/spec.ts';
import { InputError } from '../../base/errors.ts';
import { dig, isMap } from '../../kube/field-set.ts';
import type { PodTemplate } from '../../kube/types.ts';
import { configReferences } from '../../workload/config-references.ts';
import { RESERVED_EXPORTS } from '../expand/exports.ts';
import { POD_NAME_VARIABLE, podTemplateOf } from '../expand/pod-template.ts';
import { MAIN_CONTAINER } from '../names.ts';
import { invalidSpec, type Wait } from '../wait.ts';

const MAX_DEPTH = 32;
const MAX_FILES = 64;
const MAX_LINKS = 256;
/** Properties are only copied. The rest is merged and compared on the main thread, at far more cost for each value. */
const MAX_VALUES = { properties: 100_000, others: 10_000 };
const MAX_PATH_LENGTH = 1024;
const TEMPLATE_NAME = /^[A-Za-z_][\w-]{0,62}$/;

type Check = (spec: ServiceSpec, name: string) => string | undefined;

const names: Check = ({ properties = {}, secretProperties = {}, links = {} }) => {
  if (Object.keys(links).length > MAX_LINKS) return `spec.links can have ${MAX_LINKS} entries`;
  const odd = Object.keys({ ...secretProperties, ...links }).find((name) => !TEMPLATE_NAME.test(name));
  if (odd !== undefined) {
    const field = Object.hasOwn(links, odd) ? 'links' : 'secretProperties';
    return `spec.${field}: ${JSON.stringify(odd)} must be up to 63 letters, digits, _ and -, and start with a letter or _`;
  }
  const twice = Object.keys(secretProperties).find((name) => Object.hasOwn(properties, name));
  return twice && `${twice} is in both spec.properties and spec.secretProperties`;
};

const exported: Check = ({ exports = [], properties = {}, secretProperties = {} }) => {
  const unknown = exports.find((name) => !Object.hasOwn(properties, name) && !Object.hasOwn(secretProperties, name));
  if (unknown !== undefined) return `spec.exports: there is no property ${JSON.stringify(unknown)}`;
  const reserved = exports.find((name) => RESERVED_EXPORTS.test(name) || !isFileName(name));
  return reserved === undefined
    ? undefined
    : `spec.exports: ${JSON.stringify(reserved)} cannot be a key of the Secret of exports, so it needs another name`;
};

const files: Check = ({ config }) => {
  if (!config) return undefined;
  const given = Object.keys(config.files);
  if (given.length === 0 || given.length > MAX_FILES) return `spec.config.files must have from 1 to ${MAX_FILES} files`;
  const odd = given.find((name) => !isFileName(name) || name.length > 240);
  return odd === undefined
    ? undefined
    : `spec.config.files: ${JSON.stringify(odd)} must be a plain file name of letters, digits, ., _ and -`;
};

const reloads: Check = ({ config, rollout }) => {
  const stray = rollout.update?.reload
    ?.flatMap(({ files: named = [] }) => named)
    .find((file) => !Object.hasOwn(config?.files ?? {}, file));
  return stray && `spec.rollout.update.reload: there is no file ${JSON.stringify(stray)} in spec.config.files`;
};

const volumes: Check = ({ storage = [], config, mounts = [], ports = [] }) => {
  const paths = [...storage, ...(config ? [config] : []), ...mounts].map(({ mountPath }) =>
    mountPath.replace(/\/+$/, ''),
  );
  if (repeated(paths)) return `the mountPath ${repeated(paths)} is used twice`;
  const numbers = ports.map(({ port, protocol }) => `${port}/${protocol}`);
  if (repeated(numbers)) return `spec.ports: ${repeated(numbers)} is listed twice`;
  if (mounts.some(({ secret, configMap }) => !secret === !configMap))
    return 'spec.mounts: set either secret or configMap';
  const ours = storage.find(({ name }) => name.startsWith('belay-'));
  return ours && `spec.storage: ${ours.name} starts with belay-, which is kept for generated volumes`;
};

const podTemplate: Check = (spec, name) => {
  try {
    return templateProblem(podTemplateOf(name, spec), spec);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    // No schema covers podTemplate, so any of its fields can be of the wrong type.
    if (error instanceof TypeError) return 'spec.podTemplate does not have the shape of a pod template';
    throw error;
  }
};

// Each step of a reconcile asks more than once.
const verdicts = new WeakMap<object, { name: string; verdict: ServiceSpec | Wait }>();

/** The spec with its defaults, or its first fault. A spec from a file has met no API server, so this checks it all. */
export function checkSpec(service: StatefulService): ServiceSpec | Wait {
  const { metadata, spec } = service;
  const known = verdicts.get(spec);
  if (known && known.name === metadata.name) return known.verdict;
  const verdict = judgeSpec(service);
  if (isMap(spec)) verdicts.set(spec, { name: metadata.name, verdict });
  return verdict;
}

function judgeSpec({ metadata, spec: given }: StatefulService): ServiceSpec | Wait {
  const invalid = (problem: string): Wait => invalidSpec(`${problem}.`);
  if (!SERVICE_NAME.test(metadata.name)) return invalid(`metadata.name: ${SERVICE_NAME_RULE}`);
  const excess = sizeProblem(given);
  if (excess) return invalid(excess);
  const { data: spec, error } = serviceSpec.safeParse(withoutNullFields(given));
  if (!spec) return invalid(`${toDotPath(['spec', ...(error?.issues[0]?.path ?? [])])}: ${error?.issues[0]?.message}`);
  const unknown = unknownField(given, spec, 'spec');
  if (unknown) return invalid(`${unknown} is not a field of a StatefulService`);
  for (const check of [names, exported, files, reloads, volumes, podTemplate]) {
    const problem = check(spec, metadata.name);
    if (problem) return invalid(problem);
  }
  return spec;
}

function templateProblem(template: PodTemplate, { config }: ServiceSpec): string | undefined {
  const { containers, initContainers = [], volumes: listed = [] } = template.spec ?? {};
  if (![containers, initContainers, listed].every(Array.isArray)) {
    return 'spec.podTemplate.spec: containers, initContainers and volumes must be lists';
  }
  configReferences(template.spec);
  const main = containers.find(({ name }) => name === MAIN_CONTAINER);
  if (!main) return `spec.podTemplate removes the container ${MAIN_CONTAINER}`;
  const stray = containers.find(({ image }) => !image);
  if (stray)
    return `spec.podTemplate: the container ${stray.name} has no image; the service's own is named ${MAIN_CONTAINER}`;
  const variable = Array.isArray(main.env) ? main.env.find(({ name }) => name === POD_NAME_VARIABLE.name) : undefined;
  const isPodName = dig(variable, 'valueFrom', 'fieldRef', 'fieldPath') === 'metadata.name' && !variable?.value;
  return config && !isPodName ? "the variable POD_NAME selects each pod's files, so it cannot be changed" : undefined;
}

/** The API server drops a null where the schema has a type, and so must a reader of files. */
function withoutNullFields(value: unknown, depth = 0): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNullFields(item, depth + 1));
  if (!isMap(value)) return value;
  const fields = Object.entries(value).filter(([, child]) => child !== null);
  return Object.fromEntries(
    fields.map(([name, child]) => [
      name,
      depth === 0 && name === 'properties' ? child : withoutNullFields(child, depth + 1),
    ]),
  );
}

function unknownField(given: unknown, parsed: unknown, path: string): string | undefined {
  if (typeof given !== 'object' || given === null) return undefined;
  for (const [name, child] of Object.entries(given)) {
    const where = Array.isArray(given) ? `${path}[${name}]` : `${path}.${name}`;
    const kept: unknown = Reflect.get(Object(parsed), name);
    const found =
      child !== null && child !== undefined && kept === undefined ? where : unknownField(child, kept, where);
    if (found) return found;
  }
  return undefined;
}

/** It stops at the first limit that is passed, so a refusal is quick whatever the size. */
function sizeProblem(spec: unknown): string | undefined {
  const left = { ...MAX_VALUES };
  const visit = (value: unknown, part: keyof typeof left, depth: number, pathLength: number): string | undefined => {
    if (--left[part] < 0) {
      return part === 'properties'
        ? `spec.properties has more than ${MAX_VALUES.properties} values`
        : `spec has more than ${MAX_VALUES.others} values outside its properties`;
    }
    if (part === 'others' && pathLength > MAX_PATH_LENGTH) {
      return `spec has a field whose path is longer than ${MAX_PATH_LENGTH} characters`;
    }
    if (typeof value !== 'object' || value === null) return undefined;
    if (depth === MAX_DEPTH) return `spec is nested more than ${MAX_DEPTH} levels deep`;
    for (const name of Object.keys(value)) {
      const inner = depth === 0 && name === 'properties' ? name : part;
      const problem = visit(Reflect.get(value, name), inner, depth + 1, pathLength + name.length + 1);
      if (problem) return problem;
    }
    return undefined;
  };
  return visit(spec, 'others', 0, 0);
}

function isFileName(name: string): boolean {
  return dataKey.safeParse(name).success && name !== '.' && !name.startsWith('..');
}

function repeated(items: string[]): string | undefined {
  return items.find((item, index) => items.indexOf(item) !== index);
}
