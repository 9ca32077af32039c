import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLMap,
} from 'yaml';
import type { Scalar as ScalarNode, YAMLError } from 'yaml';
import { InputError } from './errors.ts';
import { isMap as isRecord } from './field-set.ts';
import { resolvePlain, type Scalar } from './yaml-scalars.ts';

export const MAX_DEPTH = 100;
/** How much text aliases may add to one document, since a few lines of them can stand for gigabytes. */
const MAX_EXPANSION = 8 * 2 ** 20;

const HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  BAD_INDENT: 'Check the indentation, and that brackets are closed.',
  MISSING_CHAR: 'A quote, colon or comma is missing.',
  BAD_DQ_ESCAPE: 'Double the backslash, or use single quotes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and quote any value that has ": " in it.',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key has a colon and a space after it.',
};

/** The text of one document, and where in which file it starts. */
export interface Excerpt {
  source: string;
  line: number;
  text: string;
}

export function lineAt({ line, text }: Excerpt, offset: number): number {
  return line + text.slice(0, offset).split('\n').length - 1;
}

/** Errors give a position but never the text there, which could be a secret. */
export function faultAt(excerpt: Excerpt, offset: number, problem: string): InputError {
  return new InputError(`${excerpt.source}:${lineAt(excerpt, offset)}: ${problem}`);
}

export function syntaxTree(excerpt: Excerpt): ParsedNode | null {
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  const [document, another] = composer.compose(tokens(excerpt), true, excerpt.text.length);
  const [error] = document?.errors ?? [];
  if (error) throw syntaxFault(excerpt, error);
  if (another?.contents) throw faultAt(excerpt, another.range[0], 'put --- on a line of its own before each document.');
  return document?.contents ?? null;
}

function syntaxFault(excerpt: Excerpt, { code, pos: [offset] }: YAMLError): InputError {
  const line = excerpt.text.split('\n')[lineAt(excerpt, offset) - excerpt.line] ?? '';
  // Both come with text that was copied from a web page.
  let hint = HINTS[code] ?? `(${code})`;
  if (line.includes('\u00a0')) hint = 'The line has a no-break space. Type an ordinary one.';
  if (line.startsWith('```')) hint = 'Remove the lines of ``` around it.';
  return faultAt(excerpt, offset, `this is not valid YAML. ${hint}`);
}

function* tokens(excerpt: Excerpt): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(excerpt.text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(excerpt, parser.offset);
  }
  yield* parser.end();
}

export function tooDeep(excerpt: Excerpt, offset: number): InputError {
  return faultAt(excerpt, offset, `this is nested more than ${MAX_DEPTH} levels deep, which is the limit.`);
}

/** Turns one document into the JSON value that kubectl would send. */
export class DocumentReader {
  readonly warnings: string[] = [];
  readonly #excerpt: Excerpt;
  readonly #anchors = new Map<string, { value: unknown; size: number }>();
  #expansion = 0;

  constructor(excerpt: Excerpt) {
    this.#excerpt = excerpt;
  }

  read(): unknown {
    return this.#value(syntaxTree(this.#excerpt));
  }

  #value(node: ParsedNode | null): unknown {
    if (node === null) return null;
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor) throw this.#fault(node, 'this alias has no anchor before it. Quote a value that starts with *.');
      this.#expansion += anchor.size;
      if (this.#expansion > MAX_EXPANSION) throw this.#fault(node, 'aliases add more than 8 MiB, which is the limit.');
      return anchor.value;
    }
    const expandedBefore = this.#expansion;
    let value: unknown;
    if (isScalar(node)) value = this.#scalar(node);
    else value = isSeq(node) ? node.items.map((item) => this.#value(item)) : this.#map(node);
    const size = node.range[1] - node.range[0] + 1 + this.#expansion - expandedBefore;
    if (node.anchor) this.#anchors.set(node.anchor, { value, size });
    return value;
  }

  /** As in kubectl, what comes later wins, even a `<<` over the keys above it. */
  #map(node: YAMLMap.Parsed): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    const seen = new Set<string>();
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.type === 'PLAIN' && key.source === '<<') {
        const merged = [this.#value(value)].flat();
        if (!merged.every(isRecord)) throw this.#fault(key, '<< takes a map or a list of maps.');
        for (const entry of merged.reverse().flatMap(Object.entries)) entries.push(entry);
        continue;
      }
      const name = this.#key(key, node);
      if (seen.has(name) && this.warnings.length < 10) {
        this.warnings.push(this.#fault(key, `the key ${name} is repeated. Its last value counts.`).message);
      }
      seen.add(name);
      entries.push([name, this.#value(value)]);
    }
    return Object.fromEntries(entries);
  }

  #key(key: ParsedNode | null, map: ParsedNode): string {
    if (isMap(key)) throw this.#fault(key, 'a key cannot be a map. If this is a {{ template }}, render it first.');
    const name = this.#value(key);
    if (typeof name === 'object') throw this.#fault(key ?? map, 'a key must be text. Put it in quotes.');
    return String(name as Scalar);
  }

  #scalar(node: ScalarNode.Parsed): Scalar {
    const text = String(node.value);
    const tag = node.tag?.replace('tag:yaml.org,2002:', '');
    if (tag === 'binary') return Buffer.from(text, 'base64').toString();
    if (tag ? !['int', 'float', 'bool', 'null'].includes(tag) : node.type !== 'PLAIN') return text;
    const value = resolvePlain(text);
    if (typeof value === 'number' && !isExact(value)) throw this.#fault(node, INEXACT);
    return value;
  }

  #fault(node: ParsedNode, problem: string): InputError {
    return faultAt(this.#excerpt, node.range[0], problem);
  }
}

export const INEXACT = 'this number is not finite, or is beyond 2^53 and would be rounded. If it is text, quote it.';

/** False where kubectl would keep a 64-bit integer that JavaScript cannot. Larger ones are floats to both. */
export function isExact(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER || (Number.isFinite(value) && Math.abs(value) > 2 ** 64);
}
