interface Branches<R> {
  get(argument: unknown): Calls<R> | undefined;
  set(argument: unknown, calls: Calls<R>): unknown;
}

/** The calls that begin with the same arguments. */
interface Calls<R> {
  byObject?: Branches<R>;
  byValue?: Branches<R>;
  made?: { result: R };
}

/**
 * Remembers a pure function's results by the identity of its arguments, so neither they nor a result may be edited.
 * A result goes once any object among its arguments does. Put first one that is short-lived, since it keeps all the
 * strings and numbers that have followed it.
 */
export function memoize<Args extends [object, ...unknown[]], R>(compute: (...args: Args) => R): (...args: Args) => R {
  const all: Calls<R> = {};
  return (...args) => {
    let calls = all;
    for (const argument of args) calls = goingOnWith(calls, argument);
    calls.made ??= { result: compute(...args) };
    return calls.made.result;
  };
}

function goingOnWith<R>(calls: Calls<R>, argument: unknown): Calls<R> {
  const isObject = typeof argument === 'object' && argument !== null;
  const branches = isObject
    ? (calls.byObject ??= new WeakMap<object, Calls<R>>())
    : (calls.byValue ??= new Map<unknown, Calls<R>>());
  let branch = branches.get(argument);
  if (!branch) branches.set(argument, (branch = {}));
  return branch;
}
