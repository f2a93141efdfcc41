package api_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/examples/operator/api"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestFleet_DefaultsAndValidation(t *testing.T) {
	check := crdtest.New(t, assert.Must(api.CRDs())(t)[0])
	stored := check.Accepts(t, `spec: {image: a}`).Object
	assert.MatchesYAML(t, stored.Object["spec"], `{image: a, replicas: 1, storage: {type: Ephemeral}, healthCheck: {interval: 30s}}`)

	check.Accepts(t, `spec: {image: a, storage: {type: Volume, volume: {size: 1024Mi}}}`)
	check.Rejects(t, `spec: {image: a, storage: {type: Volume}}`, "spec.storage.volume", "must be set when type is Volume")
	check.Rejects(t, `spec: {image: a, storage: {volume: {size: 1Gi}}}`, "may be set only when type is Volume")
	check.Rejects(t, `spec: {image: a, storage: {type: Volume, volume: {size: 1G}}}`, "spec.storage.volume.size", "1Gi")
	check.Rejects(t, `spec: {image: a, healthCheck: {interval: 1s}}`, "spec.healthCheck.interval", "5s")
}
