// Package docsnippets has the tests that keep README.md and docs/ true to the code.
//
// Every Go code fence follows a comment that names a compiled file:
//
//	<!-- source: crd/example_test.go -->
//
// The lines of the fence must appear consecutively in that file. Indentation is
// ignored, and the line "// ..." or "# ..." skips any number of lines. A fence in
// another language may have the same comment, to be compared with a golden file or
// with the "// Output:" block of an example.
package docsnippets
