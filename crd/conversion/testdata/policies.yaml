# Admission policies for a kind whose hub v2 has fields that v1 lacks. Each names one version, to which the API server
# converts requests of the other (matchPolicy: Equivalent, the default).
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: meter-transitions
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [meters], operations: [CREATE, UPDATE]}
  validations:
  - expression: "oldObject == null || !oldObject.?spec.?tier.hasValue() || object.?spec.?tier == oldObject.?spec.?tier"
    message: spec.tier is immutable
  - expression: "oldObject == null ? !object.?status.?phase.hasValue() : object.?status.?phase == oldObject.?status.?phase"
    message: status.phase can be set only through the status subresource
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: meter-transitions
spec:
  policyName: meter-transitions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: meter-size
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v1], resources: [meters, meters/status], operations: [CREATE, UPDATE]}
  validations:
  - expression: |
      !object.metadata.?annotations[?'crdreflect.io/conversion'].orValue('').startsWith('{"format":1,"dropped":')
    message: the fields that only v2 has exceed the 256 KiB that v1 can preserve
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: meter-size
spec:
  policyName: meter-size
  validationActions: [Deny]
