package objectgen

import (
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// ListBoundaryValues returns JSON values at the limits of what common Go types decode, and
// values that those types encode in another spelling.
func ListBoundaryValues() []any {
	return []any{
		false, true,
		int64(0), int64(1), int64(-1), int64(127), int64(128), int64(-129), int64(255), int64(256), int64(32768), int64(-32769),
		int64(65536), int64(math.MaxInt32), int64(math.MaxInt32 + 1), int64(math.MinInt32 - 1), int64(4e9), int64(math.MaxUint32 + 1),
		int64(math.MaxInt64), int64(math.MinInt64),
		1.5, 0.123456789, 1e-50, 1e39, -1e39,
		"", "a", "not valid!", "0", "1", "-7", "true", "YQ==",
		"0s", "90s", "24h", "3d", "3000000h",
		"0Gi", "500m", "1024Mi", "1000E", "2e1.5", "50%",
		"2024-02-29T12:00:00Z", "2024-02-29T12:00:00.123456+05:30", "2024-02-29t12:00:00z", "2024-02-29T12:00:00+99:00",
		"10.0.0.1", "10.0.0.0/8", "10.0.0.1:80",
		[]any{}, []any{int64(1)}, map[string]any{}, map[string]any{"key": []any{nil, 1.5}},
		nil,
	}
}

// formattedStrings have a value for each format that the server validates, and for CEL's
// functions such as isURL and isSemver.
var formattedStrings = []any{
	"2024-02-29", "2001:DB8:0::1", "2001:db8::/32", "00:1A:2b:3c:4d:5e", "example.com", "user@example.com", "https://example.com/a",
	"6fa459ea-ee8a-3ca4-894e-db77e160355e", "16FD2706-8baf-433b-82eb-8c7fada847da", "886313e1-3b8a-5372-9b90-0c9aee199e5d",
	"507f1f77bcf86cd799439011", "0321751043", "978-0321751041", "4111111111111111", "123-45-6789", "#ffffff", "rgb(1,2,3)",
	"1.2.3", "false", `""`, `"\u0061"`, "1.50", "-0", "YR==",
}

// listSubschemas returns schema and, recursively, the branches of its allOf, anyOf, oneOf and not.
func listSubschemas(schema *apiextensionsv1.JSONSchemaProps) []*apiextensionsv1.JSONSchemaProps {
	subschemas := []*apiextensionsv1.JSONSchemaProps{schema}
	for _, branch := range slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf) {
		subschemas = append(subschemas, listSubschemas(&branch)...)
	}
	if schema.Not != nil {
		subschemas = append(subschemas, listSubschemas(schema.Not)...)
	}
	return subschemas
}

// listDeclaredValues returns the enum values, the default and the example of schema.
func listDeclaredValues(schema *apiextensionsv1.JSONSchemaProps) []any {
	var values []any
	addValue := func(declared *apiextensionsv1.JSON) {
		if declared == nil {
			return
		}
		if value, err := jsonvalue.Parse(declared.Raw); err == nil {
			values = append(values, value)
		}
	}
	for _, subschema := range listSubschemas(schema) {
		for _, declared := range subschema.Enum {
			addValue(&declared)
		}
	}
	addValue(schema.Default)
	addValue(schema.Example)
	return values
}

// listValuesNearBounds returns the numbers at and beside the bounds of schema, and strings of its lengths.
func listValuesNearBounds(schema *apiextensionsv1.JSONSchemaProps) []any {
	var values []any
	for _, subschema := range listSubschemas(schema) {
		for _, bound := range []*float64{subschema.Minimum, subschema.Maximum} {
			if bound != nil {
				values = append(values, listNeighbors(*bound)...)
			}
		}
		for _, length := range []*int64{subschema.MinLength, subschema.MaxLength} {
			if length != nil && *length >= 0 && *length <= maxRepeatedLength {
				values = append(values, strings.Repeat("a", int(*length)))
			}
		}
	}
	return values
}

// maxRepeatedLength limits the strings that are generated only for their length.
const maxRepeatedLength = 1024

func listNeighbors(number float64) []any {
	return []any{normalizeNumber(number), normalizeNumber(math.Floor(number) + 1), normalizeNumber(math.Ceil(number) - 1)}
}

// normalizeNumber returns an int64 where the server would decode one.
func normalizeNumber(number float64) any {
	if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
		return int64(number)
	}
	return number
}
