import { isMap, isScalar, isSeq, type ParsedNode, type ScalarTag, stringify } from 'yaml';
import { splitJson } from './json-stream.ts';
import { DocumentReader, type Excerpt, faultAt, lineAt, syntaxTree } from './yaml-document.ts';

/** Text that neither version of YAML takes for a number, and kubectl does, such as `0X1F`. Matching it gets it quoted. */
const GO_NUMBER: ScalarTag = {
  tag: '!number',
  default: true,
  test: /^[-+]?(0[xXoObB][\da-fA-F_]+|(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)([eE][-+]?[\d_]+)?)$/,
  resolve: Number,
};
const WRITING = { compat: 'yaml-1.1', customTags: [GO_NUMBER], aliasDuplicateObjects: false, lineWidth: 0 };

export interface ParsedDocument extends Excerpt {
  value: unknown;
  warnings: string[];
}

/** Saves parsing a long List again for each field that is looked up in it. */
export type SyntaxTrees = Map<Excerpt, ParsedNode | null>;

/** Reads the YAML documents or JSON objects of a file as kubectl does, leaving out empty ones. */
export function parseDocuments(file: string, source: string): ParsedDocument[] {
  const whole = { source, line: 1, text: file.replace(/\r\n?/g, '\n') };
  const documents = splitJson(whole) ?? splitYaml(whole).flatMap((part) => splitJson(part) ?? [readYaml(part)]);
  return documents.filter(({ value }) => value !== null);
}

/** Reads a file that holds one YAML or JSON document. Errors give a position but no excerpt, which could be a secret. */
export function parseYaml(text: string, source: string): unknown {
  const [document, another] = parseDocuments(text, source);
  if (another) throw faultAt(another, 0, 'this file may hold only one document.');
  return document?.value ?? null;
}

/** Writes YAML that kubectl, which reads YAML 1.1, takes to mean the same. */
export function toYaml(value: unknown): string {
  return stringify(value, WRITING);
}

/** The same with keys in order, so that two can be compared line by line. */
export function toSortedYaml(value: unknown): string {
  return stringify(value, { ...WRITING, sortMapEntries: true });
}

/**
 * The line of a field, or of the nearest one above it that the document has. A step is a key, an index, or
 * `name=value` for a list item. Keys with dots may come in pieces, as they do in the API server's messages.
 */
export function lineOfField(excerpt: Excerpt, steps: string[], trees: SyntaxTrees = new Map()): number {
  let node = trees.get(excerpt) ?? syntaxTree(excerpt);
  trees.set(excerpt, node);
  let offset = node?.range[0] ?? 0;
  for (let rest = steps; rest.length > 0; ) {
    const found = descend(node, rest);
    if (!found) break;
    ({ node, offset } = found);
    rest = rest.slice(found.used);
  }
  return lineAt(excerpt, offset);
}

function descend(
  node: ParsedNode | null,
  steps: string[],
): { node: ParsedNode | null; offset: number; used: number } | undefined {
  const [step = ''] = steps;
  if (isSeq(node)) {
    const wanted = step.split(',').map((pair) => pair.replaceAll('"', '').split('='));
    const matches = (item: ParsedNode): boolean =>
      isMap(item) && wanted.every(([key, value]) => (item.get(key) ?? (key === 'protocol' && 'TCP')) === value);
    const item = /^\d+$/.test(step) ? node.items[Number(step)] : node.items.find(matches);
    return item && { node: item, offset: item.range[0], used: 1 };
  }
  if (!isMap(node)) return undefined;
  for (let used = steps.length; used > 0; used--) {
    const name = steps.slice(0, used).join('.');
    const pair = node.items.findLast(({ key }) => isScalar(key) && key.value === name);
    if (pair) return { node: pair.value, offset: pair.key.range[0], used };
  }
  return undefined;
}

/** A byte order mark can precede any document, where files were joined with `cat`. */
function splitYaml({ source, text }: Excerpt): Excerpt[] {
  let line = 1;
  return text.split(/(?<=^|\n)\uFEFF?---[ \t]*(?:#.*)?(?=\n|$)/).map((part) => {
    const excerpt = { source, line, text: part.replace(/^(\n?)\uFEFF/, '$1').replace(/^%YAML .*/, '') };
    line = lineAt(excerpt, part.length);
    return excerpt;
  });
}

function readYaml(excerpt: Excerpt): ParsedDocument {
  const reader = new DocumentReader(excerpt);
  return { ...excerpt, value: reader.read(), warnings: reader.warnings };
}
