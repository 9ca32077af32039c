import { InputError } from './errors.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Go's duration syntax, without signs and units below a millisecond. Valid as both a JavaScript and a Go pattern. */
export const DURATION_PATTERN = /^(0|([0-9]{1,6}(\.[0-9]{1,3})?(ms|s|m|h)){1,4})$/;

export function parseDuration(text: string): number {
  if (!DURATION_PATTERN.test(text)) {
    throw new InputError(
      `${JSON.stringify(text)} is not a duration. Give a number and a unit, as in 30s, 10m or 1h30m.`,
    );
  }
  let total = 0;
  for (const part of text.match(/[\d.]+[a-z]+/g) ?? []) {
    total += parseFloat(part) * (UNIT_MS[part.replace(/[\d.]+/, '')] ?? 0);
  }
  return Math.round(total);
}

/** The two largest units, as in `4m10s`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const parts = [
    [Math.floor(seconds / 3600), 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ] as const;
  const first = parts.findIndex(([amount]) => amount > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : ''))
    .join('');
}
