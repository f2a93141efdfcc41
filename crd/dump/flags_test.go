package dump_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_PrintsHelpToStandardOutput(t *testing.T) {
	stdout, _ := runCommand(t, newSet(), exitSuccess, "-h")
	assert.Contains(t, stdout, "Usage:", "-out directory")
}

func TestRun_RejectsInvalidFlags(t *testing.T) {
	for args, expected := range map[string]string{
		"-unknown":                          "not defined: -unknown",
		"-format xml":                       `got "xml"`,
		"-check":                            "-check requires -out",
		"-allow-breaking":                   "-allow-breaking requires -compat",
		"file.yaml":                         `unexpected argument "file.yaml"`,
		"-as-served":                        "-as-served requires -format openapi-v2 or openapi-v3",
		"-compat a -out b":                  `-out "b" would be ignored`,
		"-validate a -out b":                `-out "b" would be ignored`,
		"-compat=":                          "the path is empty",
		"-validate=":                        "the path is empty",
		"-release=":                         "the version is empty",
		"-release latest":                   `invalid value "latest" for flag -release`,
		"-release 1.0.0 -format jsonschema": "-release requires -format yaml or json or helm",
	} {
		_, stderr := runCommand(t, newSet(), exitUsage, strings.Fields(args)...)
		assert.Contains(t, stderr, expected, "Usage:")
	}
}
