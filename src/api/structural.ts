import * as z from 'zod';

export interface JsonSchema {
  type?: string;
  description?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  [keyword: string]: unknown;
}

/**
 * Turns a zod schema into a structural schema, the subset of OpenAPI that a CRD may use.
 * Refinements do not carry over; a rule that the API server must enforce goes in `x-kubernetes-validations`.
 */
export function toStructuralSchema(schema: z.ZodType): JsonSchema {
  // Output mode would make every field with a default required.
  return restructure(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as JsonSchema);
}

function restructure(node: JsonSchema): JsonSchema {
  const { properties, additionalProperties, items, anyOf, propertyNames: _unsupported, ...result } = node;
  if (anyOf) return { ...result, ...intOrString(anyOf) };
  if (result.type === undefined) return { ...result, 'x-kubernetes-preserve-unknown-fields': true };
  if (result.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (result.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  if (items) result.items = restructure(items);
  if (properties && Object.keys(properties).length > 0) {
    result.properties = Object.fromEntries(
      Object.entries(properties).map(([name, child]) => [name, restructure(child)]),
    );
  }
  if (typeof additionalProperties === 'object') {
    if (Object.keys(additionalProperties).length === 0) result['x-kubernetes-preserve-unknown-fields'] = true;
    else result.additionalProperties = restructure(additionalProperties);
  }
  return result;
}

/** The only union that Kubernetes has. Each keyword applies to just one of the two types, so they can be merged. */
function intOrString(members: JsonSchema[]): JsonSchema {
  if (members.map((member) => member.type).join() !== 'integer,string') {
    throw new Error('A CRD can hold no union but integer-or-string. Use one object with optional members and a rule.');
  }
  const { type: _either, ...keywords }: JsonSchema = Object.assign({}, ...members.map(restructure));
  return { ...keywords, 'x-kubernetes-int-or-string': true };
}
