import { expect, test } from 'vitest';
import { Secrets } from '../kube/resources.ts';
import { forDisplay, redact } from './secrets.ts';

const secret = (value, annotations) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { annotations },
  data: { key: btoa(value) },
});

test('a value is masked however a message quotes it', () => {
  const value = 'first "line"\nsecond line';
  const quoted = [value, btoa(value), JSON.stringify(value), 'second line'].join(' ');
  expect(redact(quoted, [secret(value)])).toBe('*** *** "***" ***');
});

test('a short value is masked only as a whole word', () => {
  expect(redact('Invalid value: "val"', [secret('val')])).toBe('Invalid value: "***"');
});

test("copies of a Secret's values in its annotations are masked", () => {
  const annotations = { copy: '{"data":{"old":"b2xk"}}', url: 'db://me:hunter2@host', team: 'storage' };
  const [, shown] = forDisplay(Secrets, undefined, secret('hunter2', annotations));
  expect(shown.metadata.annotations).toEqual({ copy: '***', url: 'db://me:***@host', team: 'storage' });
});
