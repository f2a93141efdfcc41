package gosource

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestReadDeclarations_AttachesMarkers(t *testing.T) {
	pkg := loadSource(t, `
// +aboveConstant
const c = 1

// +twoGroupsAbove

// +groupName=example.com
// +aboveDoc

// +inDoc
type T struct {
	// +aboveFieldDoc

	// +inFieldDoc
	A, B int // +trailing
	/*
	 * +kubebuilder:inBlock
	 */
	C int
	// +beforeBrace
}

func f() {
	// +inFunction
	_ = c

	// +onLocal
	type T int
}
`)
	declared, local := pkg.Types["T"][0], pkg.Types["T"][1]
	assert.Equal(t, formatMarkers(pkg.Markers), []string{"a.go:8 +groupName=example.com"})
	assert.Equal(t, formatMarkers(pkg.DetachedMarkers), []string{"a.go:3 +aboveConstant"})
	assert.Equal(t, formatMarkers(declared.Markers), []string{"a.go:9 +aboveDoc", "a.go:11 +inDoc"})
	assert.Equal(t, formatMarkers(declared.DetachedMarkers), []string{
		"a.go:6 +twoGroupsAbove", "a.go:16 +trailing", "a.go:18 +kubebuilder:inBlock", "a.go:21 +beforeBrace",
	})
	for _, field := range declared.Expr.Fields[:2] {
		assert.Equal(t, formatMarkers(field.Markers), []string{"a.go:13 +aboveFieldDoc", "a.go:15 +inFieldDoc"})
	}
	assert.Equal(t, formatMarkers(declared.Expr.Fields[2].Markers), nil)
	assert.Equal(t, formatMarkers(local.Markers), []string{"a.go:28 +onLocal"})
	assert.Equal(t, []bool{declared.Local, local.Local}, []bool{false, true})
}

func TestReadDeclarations_ReadsGroupedTypes(t *testing.T) {
	pkg := loadSource(t, "// +onGroup\ntype (\n// +onA\nA int\nB = A\n)\n")
	assert.Equal(t, formatMarkers(pkg.DetachedMarkers), []string{"a.go:2 +onGroup"})
	assert.Equal(t, formatMarkers(pkg.Types["A"][0].Markers), []string{"a.go:4 +onA"})
	assert.Equal(t, pkg.Types["B"][0].Alias, true)
}

func TestReadFields_NamesEmbeddedFields(t *testing.T) {
	var actual []string
	for _, field := range loadSource(t, "type T struct { A; *B; p.C; D[int]; *p.E[int, int] }").Types["T"][0].Expr.Fields {
		actual = append(actual, field.Name)
	}
	assert.Equal(t, actual, []string{"A", "B", "C", "D", "E"})
}

func TestReadDeclarations_DoesNotAttachMarkersOfConstantsToTheNextType(t *testing.T) {
	pkg := loadSource(t, `const (
	// +k8s:enumExclude
	A = 1
	// +onB
	B = 2
)

// Doc.
type T int

// +k8s:beta=+k8s:enumExclude
const C = 3
`)
	assert.Equal(t, formatMarkers(pkg.Types["T"][0].Markers), nil)
	assert.Equal(t, formatMarkers(pkg.DetachedMarkers), []string{"a.go:5 +onB"})
	assert.Equal(t, pkg.listConstants(), []Constant{
		{Name: "A", JSON: "1", IsExcluded: true}, {Name: "B", JSON: "2"}, {Name: "C", JSON: "3", IsExcluded: true},
	})
}
