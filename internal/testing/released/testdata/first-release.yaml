---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: generics.example.com
spec:
  group: example.com
  names:
    kind: Generic
    listKind: GenericList
    plural: generics
    singular: generic
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              checksum:
                format: byte
                not:
                  maxLength: 0
                  minLength: 1
                pattern: ^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$
                type: string
              claim:
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      creationTimestamp:
                        format: date-time
                        not:
                          pattern: ^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)
                        pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                        type: string
                      deletionGracePeriodSeconds:
                        format: int64
                        type: integer
                      deletionTimestamp:
                        format: date-time
                        not:
                          pattern: ^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)
                        pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                        type: string
                      finalizers:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      generateName:
                        type: string
                      generation:
                        format: int64
                        type: integer
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      managedFields:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            fieldsType:
                              type: string
                            fieldsV1:
                              x-kubernetes-preserve-unknown-fields: true
                            manager:
                              type: string
                            operation:
                              type: string
                            subresource:
                              type: string
                            time:
                              format: date-time
                              not:
                                pattern: ^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)
                              pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                              type: string
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      name:
                        type: string
                      namespace:
                        type: string
                      ownerReferences:
                        items:
                          properties:
                            apiVersion:
                              type: string
                            blockOwnerDeletion:
                              type: boolean
                            controller:
                              type: boolean
                            kind:
                              type: string
                            name:
                              type: string
                            uid:
                              type: string
                          required:
                          - apiVersion
                          - kind
                          - name
                          - uid
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-map-keys:
                        - uid
                        x-kubernetes-list-type: map
                      resourceVersion:
                        type: string
                      selfLink:
                        type: string
                      uid:
                        type: string
                    type: object
                  spec:
                    properties:
                      accessModes:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      dataSource:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      dataSourceRef:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      resources:
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^[+-]?((\d{1,40}0{0,2}|\d{1,20}\.\d{0,20}|\.\d{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d\d?)?|\d{0,28}(\d{0,11}[1-9]0{0,2}e1[0-5]|[1-9]0{0,2}e\d\d)\d)$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^[+-]?((\d{1,40}0{0,2}|\d{1,20}\.\d{0,20}|\.\d{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d\d?)?|\d{0,28}(\d{0,11}[1-9]0{0,2}e1[0-5]|[1-9]0{0,2}e\d\d)\d)$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      selector:
                        properties:
                          matchExpressions:
                            items:
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          matchLabels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                        x-kubernetes-map-type: atomic
                      storageClassName:
                        type: string
                      volumeAttributesClassName:
                        type: string
                      volumeMode:
                        type: string
                      volumeName:
                        type: string
                    type: object
                required:
                - spec
                type: object
              count:
                minLength: 1
                pattern: ^(-?(0|[1-9]\d{0,17}|[1-8]\d{18}|9[0-1]\d{17}|92[0-1]\d{16}|922[0-2]\d{15}|9223[0-2]\d{14}|92233[0-6]\d{13}|922337[0-1]\d{12}|92233720[0-2]\d{10}|922337203[0-5]\d{9}|9223372036[0-7]\d{8}|92233720368[0-4]\d{7}|922337203685[0-3]\d{6}|9223372036854[0-6]\d{5}|92233720368547[0-6]\d{4}|922337203685477[0-4]\d{3}|9223372036854775[0-7]\d{2}|922337203685477580[0-6]\d{0}|9223372036854775807)|-9223372036854775808)$
                type: string
              deadline:
                format: date-time
                not:
                  maxLength: 0
                  minLength: 1
                nullable: true
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              extension:
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              fallback:
                nullable: true
                properties:
                  limit:
                    default: 3
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              forest:
                x-kubernetes-preserve-unknown-fields: true
              git:
                type: string
              image:
                type: string
              key:
                pattern: ^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$
                type: string
                x-kubernetes-validations:
                - rule: size(self) > 0
              label:
                pattern: ^"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"$
                type: string
              mode:
                default: fast
                type: string
              name:
                minLength: 1
                pattern: ^[a-z]+$
                type: string
              number:
                type: number
              port:
                anyOf:
                - type: integer
                - type: string
                maximum: 2147483647
                minimum: -2147483648
                x-kubernetes-int-or-string: true
              ports:
                items:
                  properties:
                    containerPort:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    hostIP:
                      type: string
                    hostPort:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    name:
                      type: string
                    protocol:
                      default: TCP
                      type: string
                  required:
                  - containerPort
                  type: object
                type: array
              ratio:
                exclusiveMaximum: true
                exclusiveMinimum: true
                maximum: 1
                minimum: 0
                type: number
              retry:
                properties:
                  limit:
                    default: 3
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              routes:
                additionalProperties:
                  type: string
                type: object
              selector:
                maxProperties: 1
                minProperties: 1
                properties:
                  index:
                    format: int64
                    nullable: true
                    type: integer
                  label:
                    nullable: true
                    type: string
                  name:
                    type: string
                type: object
              settings:
                x-kubernetes-preserve-unknown-fields: true
              shards:
                additionalProperties:
                  type: string
                type: object
                x-kubernetes-validations:
                - message: keys must be int32 numbers
                  rule: self.all(k, string(int(k)) == k && int(k) >= -2147483648 &&
                    int(k) < 2147483648)
              size:
                x-kubernetes-preserve-unknown-fields: true
              step:
                anyOf:
                - maximum: 3.4028235e+38
                - maximum: 9223372036854775000
                minimum: -3.4028235e+38
                multipleOf: 3
                type: number
              storage:
                nullable: true
                properties:
                  class:
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: field is immutable
                      rule: self == oldSelf
                  interval:
                    pattern: ^[+-]?\b(0|(\d{1,5}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,12}(\.\d+)?ms)?(\d{1,14}(\.\d+)?[uµμ]s)?(\d{1,17}ns)?|\d{6}h([0-5]?\dm)?([0-5]?\d(\.\d{1,9})?s)?)$
                    type: string
                    x-kubernetes-validations:
                    - message: field is immutable
                      rule: self == oldSelf
                  mount:
                    properties:
                      bindMountOptions:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      mountPath:
                        type: string
                      mountPropagation:
                        type: string
                      name:
                        type: string
                      readOnly:
                        type: boolean
                      recursiveReadOnly:
                        type: string
                      subPath:
                        type: string
                      subPathExpr:
                        type: string
                    required:
                    - mountPath
                    - name
                    type: object
                  shared:
                    type: boolean
                    x-kubernetes-validations:
                    - message: field is immutable
                      rule: self == oldSelf
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^[+-]?((\d{1,40}0{0,2}|\d{1,20}\.\d{0,20}|\.\d{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d\d?)?|\d{0,28}(\d{0,11}[1-9]0{0,2}e1[0-5]|[1-9]0{0,2}e\d\d)\d)$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: field is immutable
                      rule: self == oldSelf
                required:
                - size
                type: object
                x-kubernetes-validations:
                - message: field class is immutable once set
                  rule: '!has(oldSelf.class) || has(self.class)'
                - message: field shared is immutable once set
                  rule: '!has(oldSelf.shared) || has(self.shared)'
                - message: field interval is immutable once set
                  rule: '!has(oldSelf.interval) || has(self.interval)'
              tolerations:
                items:
                  properties:
                    effect:
                      type: string
                    key:
                      type: string
                    operator:
                      type: string
                    tolerationSeconds:
                      format: int64
                      type: integer
                    value:
                      type: string
                  type: object
                type: array
              tree:
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
            required:
            - count
            - key
            - label
            - name
            - ratio
            - step
            type: object
            x-kubernetes-validations:
            - message: exactly one of the fields in [git image] must be set
              rule: (has(self.git)?1:0)+(has(self.image)?1:0) == 1
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      not:
                        pattern: ^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              phase:
                enum:
                - Pending
                - Ready
                type: string
            required:
            - phase
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scaffoldeds.example.com
spec:
  group: example.com
  names:
    kind: Scaffolded
    listKind: ScaffoldedList
    plural: scaffoldeds
    singular: scaffolded
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              image:
                minLength: 1
                type: string
            required:
            - image
            type: object
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      not:
                        pattern: ^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              phase:
                enum:
                - Pending
                - Ready
                type: string
            required:
            - phase
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
