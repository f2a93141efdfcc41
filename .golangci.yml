version: "2"

run:
  build-tags: [cluster, clients]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    modernize:
      # Kubernetes' convention for metadata is omitempty.
      disable: [omitzero]
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/crdreflect/crdreflect]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
