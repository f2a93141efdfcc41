// Package linkerflags tests the library in a binary whose linker flags set the version of
// k8s.io/component-base, as the builds of many operators do.
package linkerflags
