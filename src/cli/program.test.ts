import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { completionScript } from './completion.ts';
import { EXAMPLES } from './examples.ts';
import { createProgram } from './program.ts';

/** The program, with commands that do nothing. */
function inert() {
  const program = createProgram({});
  for (const command of program.commands) command.action(() => {});
  return program;
}

test.for(Object.values(EXAMPLES).flat())('the example `belay %s` parses', (example) => {
  expect(() => inert().parse(example.split(' '), { from: 'user' })).not.toThrow();
});

test('help shows examples under the name that it was called by', () => {
  let help = '';
  const status = createProgram({}, 'kubectl belay').commands.find((command) => command.name() === 'status');
  status.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toMatch(/^Usage: kubectl belay status[^]*Examples:\n {2}kubectl belay status\n/);
});

test.for([
  ['belay sta', 'status'],
  ['belay -n db status --wa', '--wait --watch'],
  ['belay status -o ', 'json yaml'],
  ['belay status --kube', '--kubeconfig'],
  ['belay apply -f ', ''],
  ['belay completion z', 'zsh'],
])('bash completes `%s` to `%s`', ([line, expected]) => {
  const call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _belay; echo "${COMPREPLY[*]}"';
  const script = `${completionScript(inert(), 'bash')}\n${call}`;
  expect(execFileSync('bash', ['-c', script, 'bash', ...line.split(' ')], { encoding: 'utf8' }).trim()).toBe(expected);
});
