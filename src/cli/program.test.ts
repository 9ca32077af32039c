import { expect, test } from 'vitest';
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
