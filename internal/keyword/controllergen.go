package keyword

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// dialect lists where keywords deviate from their default meaning. The zero value is the default.
type dialect struct {
	// handlers replace those of the keyword table, by keyword name.
	handlers map[string]handler
	// untypedKeywords are accepted on a node of any type.
	untypedKeywords []string
	// prunesUntypedValues stops a node that loses its type from preserving unknown fields.
	prunesUntypedValues bool
	// skipsObjectInference leaves an untyped node untyped under a keyword for objects.
	skipsObjectInference bool
	// skipsAtomicSetItems leaves the map type of the object items of a set undeclared.
	skipsAtomicSetItems bool
	// skipsJSONValueCheck emits JSON values without checking them against the Go type.
	skipsJSONValueCheck bool
	// allowsExclusiveWithoutBound accepts exclusiveMinimum=true with no minimum, and likewise for the maximum.
	allowsExclusiveWithoutBound bool
	// allowsAlwaysWrittenMembers accepts a field that Go always writes in exactlyOneOf and its siblings.
	allowsAlwaysWrittenMembers bool
	// escapesOnlyPunctuation leaves reserved words such as namespace unescaped in CEL, which the server also accepts.
	escapesOnlyPunctuation bool
	// neverUsesDyn selects a free-form field in CEL like any other, although that does not compile.
	neverUsesDyn bool
}

// controllerGenDialect reproduces the output of controller-gen.
var controllerGenDialect = dialect{
	handlers: map[string]handler{
		Type:            applyControllerGenType,
		"intOrString":   applyControllerGenIntOrString,
		"oneof_type":    newTypeUnionHandler(applyControllerGenIntOrString),
		"anyof_type":    newTypeUnionHandler(applyControllerGenIntOrString),
		"format":        setFormat,
		NonEmpty:        applyControllerGenNonEmpty,
		"uncheckedKeys": removeKeyGuard,
		Enum:            applyControllerGenEnum,
		"nullable":      setNullable,
	},
	untypedKeywords:             []string{"preserveUnknownFields", "format", Enum},
	prunesUntypedValues:         true,
	skipsObjectInference:        true,
	skipsAtomicSetItems:         true,
	skipsJSONValueCheck:         true,
	allowsExclusiveWithoutBound: true,
	allowsAlwaysWrittenMembers:  true,
	escapesOnlyPunctuation:      true,
	neverUsesDyn:                true,
}

var defaultDialect dialect

func selectDialect(controllerGenCompat bool) *dialect {
	if controllerGenCompat {
		return &controllerGenDialect
	}
	return &defaultDialect
}

func (d *dialect) selectHandler(def *definition) handler {
	if replacement, found := d.handlers[def.name]; found {
		return replacement
	}
	return def.apply
}

// applyControllerGenType sets the type, whatever Go writes.
func applyControllerGenType(t *target, use *Use) *diagnostic.Error {
	if isEmptyTypeMarker(use) {
		t.Type = ""
		return nil
	}
	if err := checkSchemaType(use.getText()); err != nil {
		return err
	}
	if use.getText() != t.Type {
		t.clearCodecError()
		t.Type = use.getText()
		t.Element = node.Slot{}
	}
	return nil
}

// applyControllerGenIntOrString sets the extension and keeps the type.
func applyControllerGenIntOrString(t *target, use *Use) *diagnostic.Error {
	if use.IsEnabled() && !t.IntOrString {
		t.clearCodecError()
		t.IntOrString = true
	}
	return nil
}

// applyControllerGenEnum ignores the enum of a field whose type has one.
func applyControllerGenEnum(t *target, use *Use) *diagnostic.Error {
	if len(t.Enum) > 0 {
		return nil
	}
	return applyEnum(t, use)
}

// applyControllerGenNonEmpty also applies through pointers and to structs, and keeps a declared minimum.
func applyControllerGenNonEmpty(t *target, _ *Use) *diagnostic.Error {
	if t.GoType == nil || t.property == nil {
		return nil
	}
	schemaType := t.Type
	if isUnresolvedByControllerGen(t) {
		schemaType = node.Object
	}
	size, hasSize := sizesBySchemaType[schemaType]
	if !hasSize {
		return nil
	}
	if sizeRange := size.getRange(&t.Details); !sizeRange.HasMin {
		sizeRange.TightenMinimum(1)
	}
	return nil
}

// isUnresolvedByControllerGen reports whether controller-gen treats the field's named type as
// an object. It resolves only slices, and string types of the field's own package.
func isUnresolvedByControllerGen(t *target) bool {
	kind, packagePath := t.GoType.Kind(), t.GoType.PkgPath()
	if packagePath == "" || kind == reflect.Slice {
		return false
	}
	return t.Type != node.String || kind == reflect.Struct || packagePath != t.property.DeclaringType.PkgPath()
}

// AddControllerGenRemovalRules adds controller-gen's rule against the removal of each optional
// immutable field to the object n. By default, package rulegen generates such rules.
func AddControllerGenRemovalRules(n *node.Node) []*diagnostic.Error {
	var errs []*diagnostic.Error
	var rules []node.Rule
	for i := range n.Properties {
		property := &n.Properties[i]
		if !property.Immutable || property.Required {
			continue
		}
		escaped, err := node.EscapeCELName(property.Name)
		if err != nil {
			errs = append(errs, &diagnostic.Error{
				Type:     property.DeclaringType,
				Field:    property.GoName,
				Position: property.Position,
				Cause:    err,
				Fix:      "to use immutable, rename the field or make it required",
			})
			continue
		}
		rule := node.NewNoRemovalRule(node.CELField{Name: property.Name, Escaped: escaped})
		rules = append(rules, node.Rule{ValidationRule: rule, Position: property.Position})
	}
	if len(rules) > 0 {
		n.Rules = append(rules, n.Rules...)
	}
	return errs
}
