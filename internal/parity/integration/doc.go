// Package integration tests the library with controller-runtime's clients, which the
// library's own module does not require.
package integration
