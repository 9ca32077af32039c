import { structuredPatch } from 'diff';
import { recreatable } from '../changeset/recreatable.ts';
import { forDisplay } from '../changeset/secrets.ts';
import { isWriting, type Step } from '../changeset/step.ts';
import { toSortedYaml } from '../kube/yaml.ts';
import { stepData, stepLines, tally } from './step-lines.ts';
import { type Line, type Style, styled } from './terminal.ts';

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MAX_EDITS = 2000;
const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'dim' };

export function planLines(steps: Step[], home: string): Line[] {
  const lines = steps.flatMap((step) => {
    const diff = diffOf(step).map((line): Line => ['  ', styled(STYLES[line.charAt(0)] ?? 'reset', line)]);
    return [...stepLines(step, home), ...diff, ...(diff.length > 0 ? [''] : [])];
  });
  return [...lines, ...(lines.at(-1) === '' ? [] : ['']), styled('bold', `Plan: ${tally(steps) || 'nothing to do'}.`)];
}

export function planData(steps: Step[]): { steps: object[] } {
  return { steps: steps.map((step) => ({ ...stepData(step), diff: diffOf(step).join('\n') || undefined })) };
}

/** A unified diff, with secret values masked. */
function diffOf(step: Step): string[] {
  if (!isWriting(step)) return [];
  const live = step.live && step.strategy === 'replace' ? recreatable(step.live) : step.live;
  const [from = '', to = ''] = forDisplay(step.resource, live, step.after).map((it) => (it ? toSortedYaml(it) : ''));
  const patch =
    from && to ? structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_EDITS }) : undefined;
  if (!patch) return [...marked('-', from), ...marked('+', to)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

function marked(sign: string, text: string): string[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => sign + line);
}
