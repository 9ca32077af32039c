import fc from 'fast-check';
import { historiesOf, historyOf, samplingOf } from './history.ts';
import { play } from './play.ts';

export { pins, transcriptOf } from './pins.ts';

/**
 * Plays the histories of consecutive seeds, up to the first that breaks a rule.
 * Unless `shrink` is false, that one is cut down to the least that still breaks the same rule. A break of the rule
 * named `passOver` does not count. With `onViolation`, each is only reported, and the search goes on.
 */
export async function search({ seed: first, histories, shrink = true, passOver, onViolation }) {
  const totals = { histories: 0, reconciles: 0, disruptions: 0, races: 0 };
  for (let seed = first; seed < first + histories; seed++) {
    const { violation, counts } = await play(historyOf(seed));
    totals.histories++;
    for (const [name, count] of Object.entries(counts)) totals[name] += count;
    if (violation) onViolation?.({ seed, ...violation });
    if (!violation || onViolation || violation.rule === passOver) continue;
    if (!shrink) return { totals, failure: { seed, ...violation } };

    const keepsRule = async (candidate) => (await play(candidate)).violation?.rule !== violation.rule;
    const [least] = (await fc.check(fc.asyncProperty(historiesOf(seed), keepsRule), samplingOf(seed))).counterexample;
    const trace = [];
    return { totals, failure: { seed, ...(await play(least, trace)).violation, history: least, trace } };
  }
  return { totals };
}

export function describeFailure({ seed, rule, detail, history: { layout, events, correction }, trace }) {
  return [
    `Layout: ${JSON.stringify(layout)}`,
    ...events.map((event) => `Event:  ${JSON.stringify(event)}`),
    `Correction: ${correction}`,
    ...(trace.length > 120 ? [...trace.slice(0, 90), '     ...', ...trace.slice(-20)] : trace),
    `Violation of ${rule}: ${detail}`,
    `Replay it with: npm run simulate -- --histories 1 --seed ${seed}`,
  ].join('\n');
}
