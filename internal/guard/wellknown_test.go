package guard_test

import (
	"encoding/json"
	"net"
	"net/netip"
	"reflect"
	"regexp"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newWellKnown(goType reflect.Type) *node.Node {
	return guard.NewWellKnown(goType, goType.PkgPath(), goType.Name())
}

// checkRoundTrip checks that goType decodes strings that match pattern, and encodes them
// as strings that match it.
func checkRoundTrip(t *testing.T, goType reflect.Type, pattern string) {
	compiled := regexp.MustCompile(pattern)
	generator := rapid.StringMatching(pattern)
	for seed := range 200 {
		input := generator.Example(seed)
		decoded := reflect.New(goType).Interface()
		if err := json.Unmarshal(assert.Must(json.Marshal(input))(t), decoded); err != nil {
			t.Fatalf("cannot decode %q: %v", input, err)
		}
		var output string
		assert.NoError(t, json.Unmarshal(assert.Must(json.Marshal(decoded))(t), &output))
		if !compiled.MatchString(output) {
			t.Fatalf("%q is encoded as %q, which the pattern rejects", input, output)
		}
	}
}

func TestNewWellKnown_PatternIsClosedUnderRoundTrip(t *testing.T) {
	for _, goType := range []reflect.Type{
		reflect.TypeFor[metav1.Duration](),
		reflect.TypeFor[resource.Quantity](),
		reflect.TypeFor[net.IP](),
		reflect.TypeFor[netip.Addr](),
		reflect.TypeFor[netip.Prefix](),
		reflect.TypeFor[netip.AddrPort](),
	} {
		t.Run(goType.String(), func(t *testing.T) { checkRoundTrip(t, goType, newWellKnown(goType).Patterns[0]) })
	}
}

func TestNewWellKnown_ReturnsNilForOtherTypes(t *testing.T) {
	if n := newWellKnown(reflect.TypeFor[time.Duration]()); n != nil {
		t.Errorf("expected nil for time.Duration, got %+v", n)
	}
}

func TestNewControllerGenWellKnown_HasNoGuards(t *testing.T) {
	n := guard.NewControllerGenWellKnown(reflect.TypeFor[metav1.Time](), guard.MetaPackage, "Time")
	assert.MatchesYAML(t, node.Emit(n, node.EmitOptions{}), `{type: string, format: date-time}`)
	quantityType := reflect.TypeFor[resource.Quantity]()
	assert.Equal(t, guard.IsQuantity(guard.NewControllerGenWellKnown(quantityType, quantityType.PkgPath(), "Quantity")), false)
	assert.Equal(t, guard.IsQuantity(newWellKnown(reflect.TypeFor[resource.Quantity]())), true)
}
