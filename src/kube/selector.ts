import { InputError } from '../base/errors.ts';
import type { Labels, LabelSelector } from './types.ts';

type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

/** As in Kubernetes, an absent selector matches nothing and an empty one matches everything. */
export function matchesSelector(selector: LabelSelector | undefined, labels: Labels = {}): boolean {
  if (!selector) return false;
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const { matchLabels, matchExpressions } = selector;
  return (
    Object.keys(matchLabels ?? {}).every((key) => Object.hasOwn(labels, key) && labels[key] === matchLabels?.[key]) &&
    (matchExpressions ?? []).every((requirement) => meets(valueOf(requirement.key), requirement))
  );
}

function meets(value: string | undefined, { operator, values = [] }: Requirement): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    default:
      return false;
  }
}

/** The form that `labelSelector` and `kubectl -l` take. */
export function formatSelector(selector: LabelSelector): string {
  return requirements(selector)
    .map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      if (operator === 'DoesNotExist') return `!${key}`;
      if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
      return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    })
    .join(',');
}

const REQUIREMENT = /^(!?)\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]*)\))?$/;

/** The reverse of `formatSelector`. */
export function parseSelector(text: string): LabelSelector {
  const matchExpressions = text.split(/,(?![^(]*\))/).map((part) => {
    const [, not, key, sign, value = '', word, list] = REQUIREMENT.exec(part.trim()) ?? [];
    const relation = sign ?? word;
    if (!key || (not && relation)) {
      throw new InputError(
        `${JSON.stringify(text)} is not a label selector. Write it as for kubectl -l, as in app=db,tier!=cache.`,
      );
    }
    if (!relation) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const values = list?.split(',').map((item) => item.trim()) ?? [value];
    return { key, operator: relation === '!=' || relation === 'notin' ? 'NotIn' : 'In', values };
  });
  return { matchExpressions };
}

export function requirements(selector: LabelSelector): Requirement[] {
  const equalities = Object.entries(selector.matchLabels ?? {});
  return [
    ...equalities.map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(selector.matchExpressions ?? []),
  ];
}
