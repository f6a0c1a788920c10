name: Bucket v1 depends on every credential
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: Bucket
  metadata: {name: shop, namespace: prod}
  spec:
    secretRef: {name: keys}
    certSecretRef: {name: ca}
    proxySecretRef: {name: proxy}
    sts: {secretRef: {name: ldap}}
    serviceAccountName: reader
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ca}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: keys}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ldap}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: proxy}
    - {apiVersion: v1, kind: ServiceAccount, namespace: prod, name: reader}
---
name: Bucket v1beta2 is reset when it has no members
operation: AggregateStatus
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: Bucket
  metadata: {name: shop, namespace: prod, generation: 4}
  status: {url: 'http://source/a', artifact: {revision: a}}
output:
  aggregatedStatus:
    apiVersion: source.toolkit.fluxcd.io/v1beta2
    kind: Bucket
    metadata: {name: shop, namespace: prod, generation: 4}
    status: {url: '', observedGeneration: 4}
---
name: Bucket v1beta2 depends on every credential
description: Karmada's script answers otherwise.
operation: InterpretDependency
desiredObj:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: Bucket
  metadata: {name: shop, namespace: prod}
  spec:
    certSecretRef: {name: ca}
    proxySecretRef: {name: proxy}
    sts: {secretRef: {name: ldap}, certSecretRef: {name: ldap-ca}}
output:
  dependencies:
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ca}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ldap}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: ldap-ca}
    - {apiVersion: v1, kind: Secret, namespace: prod, name: proxy}
