package gosource

import (
	"runtime/debug"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// useFakeBuildInfo replaces the program's build information until the test ends.
func useFakeBuildInfo(t *testing.T) {
	t.Helper()
	original := readBuildInfo
	t.Cleanup(func() { readBuildInfo = original })
	info := &debug.BuildInfo{
		Path: "example.com/app/api.test",
		Main: debug.Module{Path: "example.com/app", Version: "v1.0.0"},
		Deps: []*debug.Module{
			{Path: "example.com/app/nested", Version: "v1.1.0"},
			{Path: "example.com/widgets", Version: "v2.0.0"},
			{Path: "example.com/workspace", Version: "(devel)"},
			{Path: "example.com/replaced", Version: "v1.2.0", Replace: &debug.Module{Path: "../replaced", Version: "(devel)"}},
			{Path: "example.com/forked", Version: "v1.2.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v1.2.1"}},
		},
		Settings: []debug.BuildSetting{{Key: "-tags", Value: "a,b"}},
	}
	readBuildInfo = func() *debug.BuildInfo { return info }
}

func TestBuildInfo_ClassifiesPackages(t *testing.T) {
	useFakeBuildInfo(t)
	for importPath, expected := range map[string]struct {
		ownership Ownership
		version   string
	}{
		"main":                       {ownership: FirstParty},
		"command-line-arguments":     {ownership: FirstParty},
		"example.com/app/api":        {ownership: FirstParty},
		"example.com/app_test":       {ownership: FirstParty},
		"example.com/workspace/api":  {ownership: FirstParty},
		"example.com/replaced":       {ownership: FirstParty},
		"example.com/app/nested/api": {ownership: FirstParty, version: "v1.1.0"},
		"example.com/widgets":        {ownership: ThirdParty, version: "v2.0.0"},
		"example.com/forked":         {ownership: ThirdParty},
		"net/url":                    {ownership: ThirdParty},
		"example.com/application":    {ownership: UnknownOwnership},
	} {
		t.Run(importPath, func(t *testing.T) {
			assert.Equal(t, GetOwnership(importPath), expected.ownership)
			assert.Equal(t, getLinkedVersion(importPath), expected.version)
		})
	}
}

func TestBuildInfo_DescribesTheProgram(t *testing.T) {
	useFakeBuildInfo(t)
	assert.Equal(t, getBuildTags(), []string{"a", "b"})
	assert.Equal(t, isUnderTest("example.com/app/api_test"), true)
	assert.Equal(t, isUnderTest("example.com/app"), false)
}
