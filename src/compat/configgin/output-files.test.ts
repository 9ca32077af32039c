import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch.ts';
import { writeOutputs } from './output-files.ts';

const output = (path, mode = 0o644) => ({ path, mode, content: Buffer.from('new') });

test('a file is replaced whole, with its mode whatever the umask', ({ onTestFinished }) => {
  const folder = scratchFolder(onTestFinished, { conf: 'old' });
  const reader = openSync(`${folder}/conf`, 'r');
  onTestFinished(() => closeSync(reader));
  writeOutputs([output(`${folder}/conf`, 0o400), output(`${folder}/a/b/run`, 0o777)]);
  expect(readFileSync(reader, 'utf8')).toBe('old');
  expect(readFileSync(`${folder}/conf`, 'utf8')).toBe('new');
  expect(['conf', 'a/b/run'].map((name) => statSync(`${folder}/${name}`).mode & 0o777)).toEqual([0o400, 0o777]);
  expect(readdirSync(folder, { recursive: true })).toHaveLength(4);
});

test('a symbolic link stays, and the file behind it is written', ({ onTestFinished }) => {
  const folder = scratchFolder(onTestFinished);
  symlinkSync('real', `${folder}/link`);
  writeOutputs([output(`${folder}/link`)]);
  expect([readlinkSync(`${folder}/link`), readFileSync(`${folder}/real`, 'utf8')]).toEqual(['real', 'new']);
});

test.for(['folder', 'conf/below', 'made'])('if %s cannot be written, nothing is', (bad, { onTestFinished }) => {
  const folder = scratchFolder(onTestFinished, { conf: 'old', 'folder/kept': '' });
  const files = ['conf', 'made/deep/file', bad].map((name) => output(`${folder}/${name}`));
  expect(() => writeOutputs(files)).toThrow(`Cannot write ${folder}/${bad}: `);
  expect(readFileSync(`${folder}/conf`, 'utf8')).toBe('old');
  expect(readdirSync(folder, { recursive: true })).toHaveLength(3);
});
