import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSameJson } from './content.ts';

test('two values are the same JSON exactly if they are equal once stored', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(undefined, null, 0, ''),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('0', 'constructor'), tie('value'), { noNullPrototype: true }),
    ),
  }));
  const stored = (it) => JSON.parse(JSON.stringify(it ?? null));
  const property = fc.property(value, value, (a, b) => {
    expect(isSameJson(a, b)).toBe(isDeepStrictEqual(stored(a), stored(b)));
    expect(isSameJson(a, stored(a))).toBe(true);
  });
  fc.assert(property, { seed: 4, numRuns: 5000 });
});
