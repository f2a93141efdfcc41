package rulegen_test

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
)

// Package keyword generates the rules of unions. They are tested here because these tests
// also run on a full API server.

type engine struct {
	Version string `json:"version,omitempty"`
}

type database struct {
	Backend   string                `json:"backend,omitempty" jsonschema:"discriminator"`
	Postgres  *engine               `json:"postgres,omitempty" jsonschema:"unionMember=Postgres;Aurora"`
	MySQL     *engine               `json:"my.sql" jsonschema:"optionalUnionMember=MySQL"`
	Namespace *runtime.RawExtension `json:"namespace,omitempty" jsonschema:"unionMember='it''s \"\\ raw'"`
}

func TestUnion_SelectsOneMember(t *testing.T) {
	for name, listKeywords := range map[string]string{"1000 items": "maxItems=1000", "1000 immutable items": "maxItems=1000,immutable"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := newTestKind(t, newStruct(reflect.TypeFor[[]database](), `json:"f" jsonschema:"`+listKeywords+`"`), crd.Options{})
			kind.checkWriteBack(t, `{f: [{}, {backend: Aurora, postgres: {}}, {backend: MySQL}, {backend: MySQL, my.sql: {}, postgres: null}]}`)
			kind.checkWriteBack(t, `{f: [{backend: 'it''s "\ raw', namespace: {a: 1}}]}`)
			for item, expected := range map[string]string{
				`{backend: Postgres}`:                           "spec.f[0].postgres: Required value: must be set when backend is Postgres or Aurora",
				`{backend: Postgres, postgres: null}`:           "spec.f[0].postgres: Required value",
				`{backend: Postgres, postgres: {}, my.sql: {}}`: "Forbidden: may be set only when backend is MySQL",
				`{namespace: {}}`:                               "spec.f[0].namespace: Forbidden",
				`{backend: Oracle}`:                             `supported values: "Postgres", "Aurora", "MySQL"`,
			} {
				kind.checkCreateRejected(t, "{f: ["+item+"]}", expected)
			}
		})
	}
}
