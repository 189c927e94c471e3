// The kinds of Kubernetes objects, and their spellings.
import { firstSpellings } from '../../grammar/words.ts';

const CLUSTER_KINDS = `namespace:ns node:no persistentvolume:pv customresourcedefinition:crd:crds storageclass:sc
  clusterrole clusterrolebinding priorityclass:pc certificatesigningrequest:csr ingressclass apiservice`;
const NAMESPACED_KINDS = `pod:po service:svc deployment:deploy replicaset:rs statefulset:sts daemonset:ds cronjob:cj
  configmap:cm persistentvolumeclaim:pvc serviceaccount:sa ingress:ing networkpolicy:netpol endpoint:ep event:ev
  horizontalpodautoscaler:hpa poddisruptionbudget:pdb replicationcontroller:rc resourcequota:quota limitrange:limits`;

const KINDS = firstSpellings(`${CLUSTER_KINDS} ${NAMESPACED_KINDS}`);
const WITHOUT_NAMESPACE = firstSpellings(CLUSTER_KINDS);

/** The singular, without its API group. */
export function kindName(text: string): string {
  const name = text.toLowerCase().replace(/\..*/s, '');
  return KINDS.get(name) ?? name.replace(/ies$/, 'y').replace(/(ss|x|ch)es$|([^s])s$/, '$1$2');
}

export function hasNamespace(kind: string): boolean {
  return !WITHOUT_NAMESPACE.has(kind);
}
