package roundtrip

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/objectgen"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// goValueChecker checks that what Go writes is stored whole. Random Go values need not meet
// the declared constraints, so of the schema it checks only the types and the properties.
type goValueChecker struct {
	*checker
	fieldsByType map[reflect.Type][]jsonfield.Field
}

func (c *checker) checkGoValues() error {
	g := goValueChecker{checker: c, fieldsByType: map[reflect.Type][]jsonfield.Field{}}
	valueFiller := filler{random: rand.New(rand.NewPCG(c.opts.Seed, 1)), rootType: c.objectType, decodableValues: map[reflect.Type][]any{}}
	var lastErr error
	encodedCount := 0
	for i := range c.opts.Samples {
		typed := reflect.New(c.objectType)
		if i > 0 { // The first sample is the zero value.
			valueFiller.fillValue(typed.Elem(), maxFillDepth)
		}
		content, err := encodeObject(typed.Interface())
		if err != nil {
			lastErr = err
			continue
		}
		encodedCount++
		content = omitIdentity(content)
		g.checkPruning(content)
		g.checkValue(content, typed, c.schema, "")
	}
	if encodedCount*10 < c.opts.Samples {
		return fmt.Errorf("only %d of %d generated values of %s can be encoded: %w", encodedCount, c.opts.Samples, c.objectType, lastErr)
	}
	return nil
}

func (g *goValueChecker) reportFinding(path, format string, args ...any) {
	if g.isReportable(path) {
		g.findings[path] = Finding{Path: path, Message: fmt.Sprintf(format, args...)}
	}
}

func (g *goValueChecker) checkPruning(content map[string]any) {
	for _, location := range g.listPrunedLocations(content) {
		// Where a recursive type is truncated, the server rejects the object instead.
		if _, parent := g.resolveLocation(location[:len(location)-1]); parent == nil || !objectgen.RejectsAllValues(parent) {
			g.reportFinding(g.getPath(location), prunedMessage+"; if the schema leaves it out on purpose, "+
				"as schema.OmitField does, add its path to RoundTripOptions.Ignore")
		}
	}
}

// checkValue compares encoded, which Go wrote for goValue, with schema. goValue is invalid
// inside a type whose encoding does not follow its fields.
func (g *goValueChecker) checkValue(encoded any, goValue reflect.Value, schema *apiextensionsv1.JSONSchemaProps, path string) {
	if encoded == nil {
		return
	}
	if !hasSchemaType(encoded, schema) {
		g.reportFinding(path, "Go writes %s, which is not of the schema's type %s",
			jsonvalue.Format(encoded, maxValueLength), strings.TrimSpace(schema.Type+" "+schema.Format))
		return
	}
	for goValue.Kind() == reflect.Pointer {
		goValue = goValue.Elem()
	}
	for step, child := range jsonvalue.IterateChildren(encoded) {
		pathStep, childSchema := findChildSchema(schema, step)
		if childSchema == nil {
			continue
		}
		childPath := schemapath.Join(path, pathStep)
		childValue, goField := g.findGoChild(goValue, step)
		if goField != nil && childValue.IsZero() {
			g.checkZeroField(child, goField, childSchema, slices.Contains(schema.Required, step.Key), childPath)
		}
		g.checkValue(child, childValue, childSchema, childPath)
	}
}

// findGoChild returns the zero reflect.Value if there is no such child. The field is nil for an element.
func (g *goValueChecker) findGoChild(parent reflect.Value, step jsonvalue.Step) (reflect.Value, *jsonfield.Field) {
	switch parent.Kind() {
	case reflect.Slice, reflect.Array:
		if step.IsIndex && step.Index < parent.Len() {
			return parent.Index(step.Index), nil
		}
	case reflect.Map:
		if parent.Len() == 1 { // The filler adds one entry.
			return parent.MapIndex(parent.MapKeys()[0]), nil
		}
	case reflect.Struct:
		return g.findGoField(parent, step.Key)
	}
	return reflect.Value{}, nil
}

func (g *goValueChecker) findGoField(parent reflect.Value, name string) (reflect.Value, *jsonfield.Field) {
	fields, isCached := g.fieldsByType[parent.Type()]
	if !isCached {
		fields = jsonfield.Resolve(parent.Type(), false).Written
		g.fieldsByType[parent.Type()] = fields
	}
	index := slices.IndexFunc(fields, func(goField jsonfield.Field) bool { return goField.Name == name })
	if index < 0 {
		return reflect.Value{}, nil
	}
	// A field of the same Go name may shadow a promoted one.
	structField, found := parent.Type().FieldByName(fields[index].GoName)
	if !found || structField.Tag != fields[index].Tag {
		return reflect.Value{}, nil
	}
	value, err := parent.FieldByIndexErr(structField.Index)
	if err != nil {
		return reflect.Value{}, nil
	}
	return value, &fields[index]
}

// checkZeroField checks encoded, which Go wrote for the zero value of goField.
func (g *goValueChecker) checkZeroField(
	encoded any, goField *jsonfield.Field, schema *apiextensionsv1.JSONSchemaProps, isRequired bool, path string,
) {
	if encoded == nil {
		if isRequired && !schema.Nullable && !rejectsNullOnPurpose(goField, schema) {
			g.reportFinding(path, "Go writes null for the zero value, which the schema rejects; remove +required, or add a minimum size")
		}
		return
	}
	// Under an object, the server still applies the defaults of its fields.
	_, isObject := encoded.(map[string]any)
	if goField.OmitEmpty && schema.Default != nil && !isObject && !decodesAsZero(schema.Default.Raw, goField.Type) {
		g.reportFinding(path, "Go writes %s for the zero value despite omitempty, so the default %s does not apply; use a pointer",
			jsonvalue.Format(encoded, maxValueLength), schema.Default.Raw)
	}
}

func decodesAsZero(data []byte, goType reflect.Type) bool {
	value, err := jsonvalue.Parse(data)
	decoded := reflect.New(goType).Interface()
	return err == nil && decodeValue(value, decoded) == nil && isSemanticallyEqual(decoded, reflect.New(goType).Interface())
}

// rejectsNullOnPurpose reports whether the declarations of a field ask for a value that is not zero.
func rejectsNullOnPurpose(goField *jsonfield.Field, schema *apiextensionsv1.JSONSchemaProps) bool {
	keywords := goField.Tag.Get("jsonschema")
	return goField.Type.Kind() == reflect.Pointer ||
		k8smarkers.CoversPackage(goField.DeclaringType.PkgPath()) ||
		strings.Contains(keywords, "required") || strings.Contains(keywords, "immutable") ||
		schema.MinItems != nil || schema.MinProperties != nil || schema.MinLength != nil ||
		schema.Default != nil || len(schema.Enum)+len(schema.XValidations) > 0
}

// hasSchemaType reports whether encoded has the JSON type of schema. The server's validator
// does not serve here, since it cannot tell a type from a declared constraint.
func hasSchemaType(encoded any, schema *apiextensionsv1.JSONSchemaProps) bool {
	isFreeForm := schema.Type == "" && !schema.XIntOrString
	switch encoded := encoded.(type) {
	case bool:
		return schema.Type == "boolean" || isFreeForm
	case string:
		return schema.Type == "string" || schema.Type == ""
	case int64:
		isImplicitInt32 := schema.Format == "int32" && schema.Minimum == nil && schema.Maximum == nil
		isInRange := !isImplicitInt32 || encoded == int64(int32(encoded))
		return isInRange && (schema.Type == "integer" || schema.Type == "number" || schema.Type == "")
	case float64:
		return schema.Type == "number" || isFreeForm
	case []any:
		return schema.Type == "array" || isFreeForm
	}
	return schema.Type == "object" || isFreeForm
}
