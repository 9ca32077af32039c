import { InputError } from './errors.ts';

/** Decodes a file as editors and shells save it: UTF-8, or UTF-16 with a byte order mark. */
export function decodeText(bytes: Uint8Array, source: string): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = { 65534: 'utf-16le', 65279: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError(`${source} is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`, { cause });
  }
}
