import type { Command } from 'commander';

export type Shell = 'bash' | 'zsh' | 'fish';

/** Made from the declared commands, so it cannot fall behind them. It never calls a cluster. */
export function completionScript(program: Command, shell: Shell): string {
  if (shell === 'fish') return fish(program);
  return shell === 'bash' ? bash(program) : `autoload -U +X bashcompinit && bashcompinit\n${bash(program)}`;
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

function fish(program: Command): string {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = withPaths(program, '').flatMap(([path, command]) => {
    const within = path ? ` -n '__fish_seen_subcommand_from ${command.name()}'` : '';
    const choose = path ? within : ' -n __fish_use_subcommand';
    return [
      ...command.commands.map(
        (child) => `complete -c belay -f${choose} -a ${child.name()} -d ${quoted(child.description())}`,
      ),
      ...command.options.map(({ long = '', required, argChoices, description }) => {
        const value = argChoices ? ` -x -a '${argChoices.join(' ')}'` : required ? ' -r' : '';
        return `complete -c belay${within} -l ${long.slice(2)}${value} -d ${quoted(description)}`;
      }),
    ];
  });
  return lines.join('\n');
}

function withPaths(command: Command, path: string): [string, Command][] {
  return [[path, command], ...command.commands.flatMap((child) => withPaths(child, `${path} ${child.name()}`))];
}

function wordsOf(command: Command): string[] {
  const flagsOf = (owner: Command | null): string[] =>
    owner ? [...owner.options.flatMap(({ long }) => long ?? []), ...flagsOf(owner.parent)] : ['--help'];
  const values = command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);
  return [...command.commands.map((child) => child.name()), ...values, ...flagsOf(command)];
}
