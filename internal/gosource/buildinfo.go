package gosource

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"
)

var readBuildInfo = sync.OnceValue(func() *debug.BuildInfo {
	if info, isAvailable := debug.ReadBuildInfo(); isAvailable {
		return info
	}
	return &debug.BuildInfo{}
})

// Ownership says whether the user can edit a package.
type Ownership uint8

// The values of an Ownership.
const (
	// UnknownOwnership means that the build information lacks the package, as under Bazel.
	UnknownOwnership Ownership = iota
	FirstParty
	ThirdParty
)

// GetOwnership returns FirstParty for a package in the main module, in a module nested in
// it, in a workspace module, or in a module that go.mod replaces by a directory.
func GetOwnership(importPath string) Ownership {
	if importPath == "main" || strings.HasPrefix(importPath, "command-line-arguments") {
		return FirstParty
	}
	if IsStandardLibrary(importPath) {
		return ThirdParty
	}
	info := readBuildInfo()
	module := findModule(info, importPath)
	switch {
	case module == nil:
		return UnknownOwnership
	case containsPackage(&info.Main, module.Path), isLocalVersion(cmp.Or(module.Replace, module).Version):
		return FirstParty
	}
	return ThirdParty
}

// isLocalVersion reports the version of a module that is built from a directory.
func isLocalVersion(version string) bool {
	return version == "(devel)" || version == ""
}

// getLinkedVersion returns the released version of the package's module. It returns "" if the
// module is the main module, in the workspace, replaced, or missing from the build information.
func getLinkedVersion(importPath string) string {
	info := readBuildInfo()
	module := findModule(info, importPath)
	if module == nil || module == &info.Main || module.Replace != nil || isLocalVersion(module.Version) {
		return ""
	}
	return module.Version
}

// findModule returns the module with the longest path that contains the package, or nil.
func findModule(info *debug.BuildInfo, importPath string) *debug.Module {
	importPath = strings.TrimSuffix(importPath, "_test")
	var longest *debug.Module
	if containsPackage(&info.Main, importPath) {
		longest = &info.Main
	}
	for _, module := range info.Deps {
		if containsPackage(module, importPath) && (longest == nil || len(module.Path) > len(longest.Path)) {
			longest = module
		}
	}
	return longest
}

func containsPackage(module *debug.Module, importPath string) bool {
	rest, hasPrefix := strings.CutPrefix(importPath, module.Path)
	return module.Path != "" && hasPrefix && (rest == "" || rest[0] == '/')
}

// isUnderTest reports whether the program is the test binary of the package.
func isUnderTest(importPath string) bool {
	return readBuildInfo().Path == strings.TrimSuffix(importPath, "_test")+".test"
}

// getMainPackage returns the import path of the program.
func getMainPackage() string { return readBuildInfo().Path }

// getBuildTags returns the build tags that the program was built with.
func getBuildTags() []string {
	for _, setting := range readBuildInfo().Settings {
		if setting.Key == "-tags" {
			return strings.Split(setting.Value, ",")
		}
	}
	return nil
}
