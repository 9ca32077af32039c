import { execFileSync } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../test/support/scratch.ts';
import { lacks } from '../../test/support/tools.ts';
import { completionScript } from './completion.ts';
import { createProgram } from './program.ts';

// Each loads the file `.script`, and prints what its shell offers at the end of the line.
const DRIVERS = {
  bash: (line) => [
    '-c',
    'source .script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _belay; printf "%s\\n" "${COMPREPLY[@]}"',
    'bash',
    ...line.split(' '),
  ],
  fish: (line) => ['--no-config', '-c', 'function belay; end; source .script; complete -C $argv[1] | cut -f1', line],
  // Zsh completes only on a terminal. This types a tab, and `belay` then prints its last argument.
  zsh: (line) => [
    '-fc',
    `zmodload zsh/zpty; zpty shell zsh -fi
     zpty -w shell 'source .script; belay() { print -r -- $@[-1] >.offered }'
     zpty -w shell "$1"$'\\t'; zpty -w shell exit; zpty -r shell >/dev/null; cat .offered`,
    'zsh',
    line,
  ],
};

function offers(shell, line) {
  const home = scratchFolder(onTestFinished, { '.script': completionScript(createProgram({}), shell) });
  const options = { cwd: home, env: { HOME: home, PATH: process.env.PATH }, encoding: 'utf8', timeout: 25_000 };
  return execFileSync(shell, DRIVERS[shell](line), options).split('\n').filter(Boolean).sort().join(' ');
}

describe.for(Object.keys(DRIVERS))('%s', (shell) => {
  test.skipIf(lacks(shell)).for([
    ['belay sta', 'status'],
    ['belay -n db sta', 'status'],
    ['belay -n db status --wai', '--wait'],
    ['belay status -o j', 'json'],
    ['belay status --kube', '--kubeconfig'],
    ['belay completion z', 'zsh'],
    ['belay rig cs d', 'delete'],
    ['belay rig status --retry-p', '--retry-period'],
  ])('completes `%s` to `%s`', ([line, expected]) => {
    expect(offers(shell, line)).toBe(expected);
  });
});

describe.for(['bash', 'fish'])('%s', (shell) => {
  test.skipIf(lacks(shell)).for([
    ['belay status --wa', '--wait --watch'],
    ['belay status -o ', 'json yaml'],
    ['belay apply -f x', ''],
    ['belay rig status --wa', ''],
    ['belay rig status ups', ''],
  ])('offers `%s` just `%s`', ([line, expected]) => {
    expect(offers(shell, line)).toBe(expected);
  });
});
