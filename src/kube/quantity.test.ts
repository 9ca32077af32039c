import fc from 'fast-check';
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

const seeded = { seed: 2, numRuns: 2000 };
const SCALES = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  '': 1,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  Ki: 1024,
  Gi: 2 ** 30,
  e3: 1e3,
  'E-2': 0.01,
};

test('any number with any suffix has the value that arithmetic gives it', () => {
  const property = fc.property(
    fc.nat(99_999),
    fc.nat(999),
    fc.constantFrom(...Object.keys(SCALES)),
    (whole, part, suffix) => {
      const billionths = Number(`${whole}.${part}`) * SCALES[suffix] * 1e9;
      const error = Math.abs(Number(parseQuantity(`${whole}.${part}${suffix}`)) - billionths);
      expect(error).toBeLessThanOrEqual(1 + billionths * 1e-12);
    },
  );
  fc.assert(property, seeded);
});

test('any text is no quantity, or one whose sign is that of its number', () => {
  const text = fc.string({ unit: fc.constantFrom(...'019.+-eEiKGm '.split('')), maxLength: 8 });
  const property = fc.property(text, (input) => {
    const value = parseQuantity(input);
    if (value !== undefined) expect(Math.sign(Number(value))).toBe(Math.sign(Number.parseFloat(input)) + 0);
  });
  fc.assert(property, seeded);
  expect(parseQuantity(`${'1'.repeat(1e6)}x`)).toBeUndefined();
});
