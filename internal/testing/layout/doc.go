// Package layout tests that imports point the way docs/architecture.md says.
package layout
