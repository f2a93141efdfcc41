package api

import "github.com/crdreflect/crdreflect/crd"

// Release keeps replicas of an older release from restoring their CRDs.
const Release = "1.0.0"

// AllowedLosses declares the intended Destructive changes. Release 1.0.0 removes spec.zone.
var AllowedLosses = []crd.Loss{{CRD: "fleets.example.com", Path: "spec.zone"}}
