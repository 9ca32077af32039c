import { expect, test } from 'vitest';
import { runJob } from './run-job.ts';

const shared = {
  peers: [
    { name: 'b', index: 1, tags: { zone: 'x' }, spare: null },
    { name: 'a', index: 2, tags: { zone: 'y' }, spare: null },
  ],
  map: { a: 1 },
  list: ['b', 'a'],
  password: 'hunter2',
};
const run = (source) => runJob({ templates: { file: source }, shared, instances: [{}] }, () => {});

test.each(['map', 'sort', 'sort_natural', 'sum', 'where', 'reject', 'group_by', 'has', 'find', 'find_index'])(
  '%s fails on a property that the items lack, and quotes no value',
  (filter) => {
    expect(run(`{{ peers | ${filter}: "index" | json }}`).kind).toBe('Rendered');
    expect(run(`\n{{ peers | ${filter}: "adress" | json }}`)).toMatchObject({ kind: 'Failed', line: 2 });
    const { kind, message } = run(`{{ peers | ${filter}: password | json }}`);
    expect([kind, message.includes('hunter2')]).toEqual(['Failed', false]);
  },
);

test.each([
  '{{ map | append: "" }}',
  '{{ "" | append: map }}',
  '{{ list | upcase }}',
  '{{ "a" | replace: "a", list }}',
  '{{ map | sha256 }}',
  '{{ map | plus: 1 }}',
  '{{ map | raw }}',
  '{{ map | slice: 0, 5 }}',
  '{{ map | join }}',
  '{{ peers | join: "," }}',
  '{{ peers | sort | json }}',
  '{% assign text = map | strip %}',
  '{% echo map %}',
  '{% cycle map, list %}',
])('%s is refused', (source) => {
  expect(run(source)).toMatchObject({ kind: 'Failed', message: expect.stringMatching(/is a (map|list);/) });
});

test.each([
  ['{{ peers | sort: "name" | map: "tags.zone" | join: "," }}', 'y,x'],
  ['{{ peers | map: "spare" | compact | size }}', '0'],
  ['{{ peers | sum: "index" | plus: 1 }}', '4'],
  ['{{ list | sort | slice: 0, 1 | join | upcase }}', 'A'],
  ['{{ list | map: "size" | join }}', '1 1'],
  ['{{ nil | default: map | json }}', '{"a":1}'],
  ['{% for i in list %}{% cycle "x", "y" %}{% endfor %}', 'xy'],
])('%s prints %s', (source, text) => {
  expect(run(source).contents).toEqual([text]);
});
