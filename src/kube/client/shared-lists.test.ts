import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pods } from '../resources.ts';
import { formatSelector, matchesSelector } from '../selector.ts';
import { SharedLists } from './shared-lists.ts';

/** A server that answers with the objects as they were when it was asked. */
function serverOf(objects) {
  const asked = [];
  const list = async (_resource, { namespace, labelSelector }) => {
    asked.push(formatSelector(labelSelector));
    if (asked.at(-1).includes('bad')) throw new Error('refused');
    return select(objects, namespace, labelSelector);
  };
  return { asked, lists: new SharedLists({ list }) };
}

const select = (objects, namespace, selector) =>
  objects.filter(({ metadata }) => metadata.namespace === namespace && matchesSelector(selector, metadata.labels));
const ofApp = (app) => ({ namespace: 'a', labelSelector: { matchLabels: { app } } });
const podOf = (app) => ({ metadata: { namespace: 'a', labels: { app } } });

test('each asker gets what a list of its own would give', async () => {
  const [key, value, namespace] = [
    fc.constantFrom('k', 'l'),
    fc.constantFrom('1', '2', '3'),
    fc.constantFrom('a', 'b'),
  ];
  const labels = fc.dictionary(key, value);
  const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist');
  const expression = fc.record({ key, operator, values: fc.array(value, { minLength: 1, maxLength: 2 }) });
  const labelSelector = fc.record({ matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 1 }) });
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ metadata: fc.record({ namespace, labels }) }), { minLength: 10 }),
      fc.array(fc.record({ namespace, labelSelector }), { minLength: 60 }),
      async (objects, selections) => {
        const { lists } = serverOf(objects);
        const answers = await Promise.all(selections.map((selection) => lists.list(Pods, selection)));
        expect(answers).toEqual(selections.map((each) => select(objects, each.namespace, each.labelSelector)));
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});

test('those that wait share the next request, and never one that has been sent', async () => {
  const objects = [];
  const { asked, lists } = serverOf(objects);
  const first = lists.list(Pods, ofApp('x'));
  objects.push(podOf('x'), podOf('y'));
  const answers = await Promise.all([first, lists.list(Pods, ofApp('x')), lists.list(Pods, ofApp('y'))]);
  expect(answers).toEqual([[], [podOf('x')], [podOf('y')]]);
  expect(asked).toEqual(['app=x', 'app in (x,y)']);
});

test('a selector that is refused fails no other', async () => {
  const { lists } = serverOf([podOf('y')]);
  const answers = await Promise.allSettled(['x', 'bad', 'y'].map((app) => lists.list(Pods, ofApp(app))));
  expect(answers.map(({ value, reason }) => value ?? reason.message)).toEqual([[], 'refused', [podOf('y')]]);
});
