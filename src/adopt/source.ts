// Tools that would put a live edit back, so that a change has to be made where they read from.
import type { KubeObject } from '../kube/types.ts';

export interface Source {
  /** As in `Helm release db`. */
  tool: string;
  /** As in `its chart or values`. */
  place: string;
}

/** `managed-by: Helm` is no evidence: `helm template | kubectl apply` leaves that too. */
export function sourceOf({ metadata }: KubeObject): Source | undefined {
  const { labels = {}, annotations = {}, managedFields = [] } = metadata;
  const isArgo = managedFields.some(({ manager }) => /^argocd(-application)?-controller$/.test(manager));
  const application =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance'];
  const marks: [tool: string, name: string | undefined, place: string][] = [
    ['Flux HelmRelease', labels['helm.toolkit.fluxcd.io/name'], 'its values or postRenderers'],
    ['Flux Kustomization', labels['kustomize.toolkit.fluxcd.io/name'], 'its repository'],
    [
      'Argo CD application',
      application ?? (isArgo ? (labels['app.kubernetes.io/instance'] ?? '') : undefined),
      'its repository',
    ],
    ['Helm release', annotations['meta.helm.sh/release-name'], 'its chart or values'],
  ];
  const [tool, name, place = ''] = marks.find((mark) => mark[1] !== undefined) ?? [];
  return tool ? { tool: `${tool} ${name}`.trim(), place } : undefined;
}
