import { expect, test } from 'vitest';
import { memoize } from './memoize.ts';

test('a result is computed once for the very same arguments, and anew if any is another', () => {
  let calls = 0;
  const count = memoize(() => ++calls);
  const [object, twin] = [{}, {}];
  const questions = [[object], [twin], [object, 1], [object, '1'], [object, undefined], [object, twin], [twin, object]];
  const answers = [1, 2, 3, 4, 5, 6, 7];
  expect([...questions, ...questions].map((args) => count(...args))).toEqual([...answers, ...answers]);
});

test('an undefined result is remembered, and a failure is not', () => {
  let calls = 0;
  const failOnce = memoize(() => {
    if (++calls === 1) throw new Error('failed');
  });
  const object = {};
  expect(() => failOnce(object)).toThrow('failed');
  failOnce(object);
  failOnce(object);
  expect(calls).toBe(2);
});
