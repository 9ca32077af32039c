const IN_FLIGHT = 16;

/**
 * Maps with a bounded number of calls in flight. After a failure no more are started, and it is thrown only once those
 * under way have ended, so that the caller knows that nothing is still writing.
 */
export async function inParallel<T, R>(items: T[], work: (item: T) => Promise<R>, limit = IN_FLIGHT): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      try {
        results[index] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}
