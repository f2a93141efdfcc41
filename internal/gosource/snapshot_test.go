package gosource

import (
	"os"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const widgetsImportPath = "example.com/widgets"

// readFormat1Snapshot returns what the first release wrote for testdata/widgets. Users have
// committed such files, so never regenerate it; add a file for a new format.
func readFormat1Snapshot(t testing.TB) string {
	t.Helper()
	return string(assert.Must(os.ReadFile("testdata/snapshot-format-1.json"))(t))
}

func encodeSnapshot(t *testing.T, packages ...*Package) string {
	t.Helper()
	var output strings.Builder
	assert.NoError(t, WriteSnapshot(&output, packages))
	return output.String()
}

// upgradeFormat1 returns a snapshot of format 1 as format 2, which only adds optional keys.
func upgradeFormat1(snapshot string) string {
	return strings.Replace(snapshot, `"crdreflectSnapshot": 1`, `"crdreflectSnapshot": 2`, 1)
}

func TestSnapshot_StoresTheKeysOfFormat2(t *testing.T) {
	stored := string(assert.Must(os.ReadFile("testdata/snapshot-format-2.json"))(t))
	assert.Contains(t, stored, `"lacksPlus": true`, `"precedesCommentedCode": true`, `"excluded": true`)
	parsed := assert.Must(ReadDirectory("testdata/gadgets", "example.com/gadgets", "gadgets"))(t)
	assert.Equal(t, encodeSnapshot(t, parsed), stored)
	restored := assert.Must(Snapshot([]byte(stored)).findPackage("example.com/gadgets", ""))(t)
	assert.Equal(t, encodeSnapshot(t, restored), stored)
}

func TestWriteSnapshot_KeepsTheKeysOfFormat1(t *testing.T) {
	files := packageFiles{fsys: os.DirFS("testdata"), directory: "widgets", importPath: widgetsImportPath, packageName: "widgets"}
	pkg := assert.Must(files.loadPackage())(t)
	pkg.Version = "v1.2.3"
	assert.Equal(t, encodeSnapshot(t, pkg), upgradeFormat1(readFormat1Snapshot(t)))
}

func TestWriteSnapshot_SortsPackages(t *testing.T) {
	first, second := loadSource(t, ""), loadSource(t, "")
	second.Path += "/v2"
	assert.Equal(t, encodeSnapshot(t, second, first), encodeSnapshot(t, first, second))
}

func TestSnapshot_ReadsFormat1WithoutLoss(t *testing.T) {
	stored := readFormat1Snapshot(t)
	for form, text := range assert.ListSavedForms(stored) {
		t.Run(form, func(t *testing.T) {
			pkg := assert.Must(Snapshot([]byte(text)).findPackage(widgetsImportPath, ""))(t)
			assert.Equal(t, encodeSnapshot(t, pkg), upgradeFormat1(stored))
			assert.Equal(t, pkg.Types["Widget"][0].Name, "Widget")
			assert.Equal(t, pkg.ParseMarkers(marker.Package).Group, "example.com")
		})
	}
}

func TestSnapshot_RejectsOtherModuleVersion(t *testing.T) {
	useFakeBuildInfo(t)
	_, err := Snapshot([]byte(readFormat1Snapshot(t))).findPackage(widgetsImportPath, "")
	assert.ErrorContains(t, err, "the snapshot has module version v1.2.3, but the program links v2.0.0", snapshotFix)
}

func TestSnapshot_RejectsInvalidData(t *testing.T) {
	expectedByData := map[string]string{
		``:   "cannot decode the snapshot",
		`{}`: "the data is not a snapshot",
		`{"crdreflectSnapshot": 3, "packages": {}}`:                             "the snapshot has format 3",
		`{"crdreflectSnapshot": 1, "packages": [{"path": "a", "markerz": []}]}`: "cannot decode the snapshot",
		`{"crdreflectSnapshot": 1, "packages": [], "packages": []}`:             "cannot decode the snapshot",
		`{"crdreflectSnapshot": 1, "packages": [null]}`:                         "packages[0] of the snapshot is malformed",
		`{"crdreflectSnapshot": 1, "packages": [{"path": "a"}, {"path": "a"}]}`: "packages[1] of the snapshot is malformed or repeated",
	}
	for _, malformedPackage := range []string{
		`{"types": {"X": []}}`,
		`{"types": {"T": [{"is": {"kind": "string"}}]}}`,
		`{"types": {"T": [{"is": {"kind": "slice"}}]}}`,
		`{"constants": [{"name": "A", "json": "{"}]}`,
		`{"markers": [{"text": ""}]}`,
		`{"types": {"T": [null]}}`,
		`{"types": {"T": [{}]}}`,
		`{"types": {"T": [{"is": {}, "strays": [{"text": "a"}]}]}}`,
		`{"types": {"T": [{"is": {"elem": {"args": [null]}}}]}}`,
		`{"types": {"T": [{"is": {"fields": [null]}}]}}`,
		`{"types": {"T": [{"is": {"fields": [{"name": "A"}]}}]}}`,
	} {
		data := `{"crdreflectSnapshot": 1, "packages": [{"path": "a", ` + malformedPackage[1:] + `]}`
		expectedByData[data] = "packages[0] of the snapshot is malformed"
	}
	for data, expected := range expectedByData {
		t.Run(data, func(t *testing.T) {
			_, err := Snapshot([]byte(data)).findPackage(widgetsImportPath, "")
			assert.ErrorContains(t, err, expected)
		})
	}
}
