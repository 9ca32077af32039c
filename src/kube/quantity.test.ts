import { expect, test } from 'vitest';
import { isLarger, parseQuantity } from './quantity.ts';

test.each([
  ['1.5Gi', '1536Mi'],
  ['1G', '1e9'],
  ['1E', '1000P'],
  ['500m', '.5'],
  ['0.1n', '1n'],
  [1024, '1Ki'],
])('%s is as much as %s', (a, b) => {
  expect(parseQuantity(a)).toBeGreaterThan(0n);
  expect(parseQuantity(a)).toBe(parseQuantity(b));
});

test('sizes are compared by value, to the byte', () => {
  expect(isLarger('10Gi', '9Gi')).toBe(true);
  expect(isLarger('10G', '10Gi')).toBe(false);
  expect(isLarger('1152921504606846977', '1Ei')).toBe(true);
});

test.each(['', 'Gi', '1GB', '1K', '1 Gi', '1e999'])('%j is no quantity', (text) => {
  expect(parseQuantity(text)).toBeUndefined();
  expect(isLarger(text, '1') || isLarger('1', text)).toBe(false);
});
