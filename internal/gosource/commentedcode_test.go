package gosource

import (
	"go/ast"
	"testing"
)

func TestIsCommentedCode_DistinguishesDeclarationsFromProse(t *testing.T) {
	for text, expected := range map[string]bool{
		"// Old Mode `json:\"old\"`":                true,
		"//\tOld *int32 `json:\"old\"` // Removed.": true,
		"// metav1.TypeMeta `json:\",inline\"`":     true,
		"/* Old Mode `json:\"old\"` */":             true,
		"// Old []Mode":                             true,
		"// Old string":                             true,
		"// Old struct {":                           true,
		"// type Old Mode":                          true,
		"// type Old struct {":                      true,
		"// Deprecated field":                       false,
		"// Deprecated":                             false,
		"// Default true":                           false,
		"// See example.com":                        false,
		"// Old metav1.Time":                        true,
		"// Defaults to `none`":                     false,
		"// Use the tag `json:\"old\"`":             false,
		"// type of the old field":                  false,
		"//":                                        false,
		"/**/":                                      false,
	} {
		if actual := isCommentedCode(&ast.Comment{Text: text}); actual != expected {
			t.Errorf("isCommentedCode(%q) = %t, expected %t", text, actual, expected)
		}
	}
}
