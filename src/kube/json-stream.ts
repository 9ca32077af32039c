import { type Excerpt, faultAt, INEXACT, isExact, lineAt, MAX_DEPTH, tooDeep } from './yaml-document.ts';

/**
 * Reads one JSON object after another, as `jq` prints them, and many times faster than a YAML parser would.
 * Undefined if the text is anything else.
 */
export function splitJson(whole: Excerpt): (Excerpt & { value: unknown; warnings: string[] })[] | undefined {
  if (!/^\s*\{/.test(whole.text)) return undefined;
  const documents = [];
  let rest = whole;
  while (/\S/.test(rest.text)) {
    const { length, inexactAt } = scanValue(rest);
    const text = rest.text.slice(0, length);
    try {
      documents.push({ ...rest, text, value: JSON.parse(text) as unknown, warnings: [] });
    } catch {
      return undefined;
    }
    if (inexactAt !== undefined) throw faultAt(rest, inexactAt, INEXACT);
    rest = { ...rest, line: lineAt(rest, length), text: rest.text.slice(length) };
  }
  return documents;
}

/** Finds where the first bracket closes. */
function scanValue(excerpt: Excerpt): { length: number; inexactAt?: number } {
  const { text } = excerpt;
  const tokens = /["{}[\]]|(?<![\d.])\d{16,}/g;
  let depth = 0;
  let inexactAt: number | undefined;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [mark] = token;
    if (mark === '"') tokens.lastIndex = endOfString(text, token.index);
    else if (mark === '{' || mark === '[') depth++;
    else if (mark === '}' || mark === ']') depth--;
    else if (!isExact(Number(mark))) inexactAt ??= token.index;
    if (depth > MAX_DEPTH) throw tooDeep(excerpt, token.index);
    if (depth === 0) return { length: tokens.lastIndex, inexactAt };
  }
  return { length: text.length };
}

function endOfString(text: string, opening: number): number {
  let index = opening + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
  return index + 1;
}
