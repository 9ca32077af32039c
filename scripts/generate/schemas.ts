import * as z from 'zod';
import { DEFINITIONS } from '../../src/api/install.ts';
import { type JsonSchema, toStructuralSchema } from '../../src/api/structural.ts';

/** Unlike a CRD's, these refuse unknown fields, so that an editor underlines a typo. */
export function editorSchemas(): Record<string, string> {
  const refuseUnknown = ({ jsonSchema }) => {
    if (jsonSchema.properties && Object.keys(jsonSchema.properties).length > 0)
      jsonSchema.additionalProperties ??= false;
  };
  return Object.fromEntries(
    DEFINITIONS.map(({ resource: { apiVersion, kind }, description, spec }) => {
      const object = z.object({
        apiVersion: z.literal(apiVersion),
        kind: z.literal(kind),
        metadata: z.looseObject({ name: z.string() }),
        spec,
        status: z.unknown().optional(),
      });
      const schema = z.toJSONSchema(object.describe(description), {
        target: 'draft-7',
        io: 'input',
        override: refuseUnknown,
      });
      return [`schemas/${kind.toLowerCase()}.json`, `${JSON.stringify(schema, undefined, 2)}\n`];
    }),
  );
}

export function fieldReference(): string {
  // Where each structure was first spelled out. Actions alone occur a dozen times.
  const seen = new Map<string, string>();
  const sections = DEFINITIONS.flatMap(({ resource, description, shortNames, spec, status }) => [
    `## ${resource.kind}`,
    `${description} API version \`${resource.apiVersion}\`${shortNames.map((name) => `, short name \`${name}\``).join('')}.`,
    ...Object.entries({ spec, status }).map(([name, schema]) =>
      table(toStructuralSchema(schema), name, `${resource.kind} `, seen),
    ),
  ]);
  const intro = 'Generated from the schemas by `npm run generate`. `kubectl explain` shows the same text.';
  return `${['# Field reference', intro, ...sections].join('\n\n')}\n`;
}

function table(schema: JsonSchema, path: string, owner: string, seen: Map<string, string>): string {
  return [
    '| Field | Type | Default | Description |',
    '| --- | --- | --- | --- |',
    ...rowsOf(schema, path, owner, seen),
  ].join('\n');
}

function rowsOf(parent: JsonSchema, path: string, owner: string, seen: Map<string, string>): string[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, field]) => {
    const inner = field.items ?? (typeof field.additionalProperties === 'object' ? field.additionalProperties : field);
    const innerPath = `${path}.${name}${field.items ? '[]' : inner === field ? '' : '.*'}`;
    const shape = JSON.stringify(inner.properties);
    const twin = shape?.length > 400 ? seen.get(shape) : undefined;
    if (shape && !twin) seen.set(shape, `${owner}\`${innerPath}\``);
    const isRequired = (parent.required as string[] | undefined)?.includes(name);
    const fallback = field.default === undefined ? '' : `\`${JSON.stringify(field.default)}\``;
    const text = `${field.description ?? ''}${twin ? ` Fields as in ${twin}.` : ''}`;
    const cells = [`\`${path}.${name}\``, typeOf(field), isRequired ? 'required' : fallback, text];
    return [
      `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
      ...(twin ? [] : rowsOf(inner, innerPath, owner, seen)),
    ];
  });
}

function typeOf(field: JsonSchema): string {
  if (Array.isArray(field.enum)) return field.enum.map((value) => `\`${value}\``).join(', ');
  if (field.items) return `list of ${typeOf(field.items)}`;
  return field.type ?? (field['x-kubernetes-int-or-string'] ? 'integer or string' : 'any');
}
