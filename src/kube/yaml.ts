import { parseDocument, stringify } from 'yaml';
import { InputError } from './errors.ts';

/** Reads a file that holds one YAML or JSON document. Errors give a position but no excerpt, which could be a secret. */
export function parseYaml(text: string, source: string): unknown {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (error) throw new InputError(`${source}:${error.linePos?.[0].line ?? 1}: this is not valid YAML (${error.code}).`);
  return document.toJS();
}

/** Writes YAML that kubectl, which reads YAML 1.1, takes to mean the same. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
