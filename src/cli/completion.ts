import type { Command } from 'commander';

export type Shell = 'bash' | 'zsh' | 'fish';

/** Made from the declared commands, so it cannot fall behind them. It never calls a cluster. */
export function completionScript(program: Command, shell: Shell): string {
  return { bash, zsh, fish }[shell](program);
}

function bash(program: Command): string {
  const commands = withPaths(program, '');
  const known = commands.map(([path]) => `"${path}"`).join('|');
  const choices = commands.flatMap(([path, { options }]) =>
    options.flatMap(({ long, short, argChoices, required }) => {
      const patterns = [long, short].filter(Boolean).map((flag) => `"${path}"*" ${flag}"`);
      return required ? [`    ${patterns.join('|')}) words="${argChoices?.join(' ') ?? ''}" ;;`] : [];
    }),
  );
  return [
    '_belay() {',
    '  local found="" word words="" index',
    '  for ((index = 1; index < COMP_CWORD; index++)); do',
    '    word=${COMP_WORDS[index]}',
    `    case "$found $word" in ${known}) found="$found $word" ;; esac`,
    '  done',
    '  case "$found" in',
    ...commands.map(([path, command]) => `    "${path}") words="${wordsOf(command).join(' ')}" ;;`),
    '  esac',
    '  case "$found ${COMP_WORDS[COMP_CWORD - 1]}" in',
    ...choices,
    '  esac',
    '  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))',
    '}',
    'complete -o default -F _belay belay',
  ].join('\n');
}

function zsh(program: Command): string {
  return [
    '(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }',
    'autoload -U +X bashcompinit && bashcompinit',
    bash(program),
  ].join('\n');
}

/** Fish's own tests for subcommands know neither nesting nor flags that take a value, hence `__belay_command`. */
function fish(program: Command): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const commands = withPaths(program, 'belay');
  const lines = commands.flatMap(([path, command]) => {
    const at = `complete -c belay -n "test (__belay_command) = '${path}'" -f`;
    const atOrBelow = `complete -c belay -n "__belay_command | string match -qr '^${path}( |\\$)'"`;
    return [
      ...command.commands.map((child) => `${at} -a ${child.name()} -d ${quoted(child.description())}`),
      ...valuesOf(command).map((value) => `${at} -a ${value}`),
      ...command.options.map(({ long = '', short, required, argChoices, description }) => {
        const flags = `-l ${long.slice(2)}${short ? ` -s ${short.slice(1)}` : ''}`;
        const value = argChoices ? ` -x -a '${argChoices.join(' ')}'` : required ? ' -r' : '';
        return `${atOrBelow} ${flags}${value} -d ${quoted(description)}`;
      }),
    ];
  });
  return [
    'function __belay_command',
    '  set -l found belay',
    '  for word in (commandline -opc)',
    `    contains -- "$found $word" ${commands.map(([path]) => quoted(path)).join(' ')}; and set found "$found $word"`,
    '  end',
    '  echo $found',
    'end',
    ...lines,
  ].join('\n');
}

function withPaths(command: Command, path: string): [string, Command][] {
  return [[path, command], ...command.commands.flatMap((child) => withPaths(child, `${path} ${child.name()}`))];
}

function wordsOf(command: Command): string[] {
  const flagsOf = (owner: Command | null): string[] =>
    owner ? [...owner.options.flatMap(({ long }) => long ?? []), ...flagsOf(owner.parent)] : ['--help'];
  return [...command.commands.map((child) => child.name()), ...valuesOf(command), ...flagsOf(command)];
}

function valuesOf(command: Command): string[] {
  return command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);
}
