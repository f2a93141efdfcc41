package writeback

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// Violation is the reason why a schema rejects a value.
type Violation struct {
	// path is relative to the validated value.
	path    string
	Message string
}

func (v *Violation) Error() string {
	if v.path == "" {
		return v.Message
	}
	return v.path + ": " + v.Message
}

// errUnevaluatedRules means that only a CEL rule, which could not be run, might reject a value.
var errUnevaluatedRules = errors.New("the CEL rules were not evaluated")

func isViolation(err error) bool {
	_, found := errors.AsType[*Violation](err)
	return found
}

// validateValue returns nil if n accepts the defaulted value, and a *Violation if it rejects
// it. Any other error means that the answer is unknown.
func (c *closer) validateValue(n *node.Node, value any) error {
	if err := validateTree(n, value, "", validateKeywords); err != nil {
		return err
	}
	return validateTree(n, value, "", c.validateRules)
}

// validateTree calls validateNode for each non-null part of value. It emits only the nodes
// that value has, since a zero value is small where its schema may be huge. A *Violation
// takes precedence over other errors.
func validateTree(n *node.Node, value any, path string, validateNode func(*node.Node, any) error) error {
	if value == nil || n.Err != nil {
		return nil
	}
	result := validateNode(n, value)
	if violation, found := errors.AsType[*Violation](result); found {
		return &Violation{path: path, Message: violation.Message}
	}
	for _, child := range listChildValues(n, value) {
		err := validateTree(child.slot.Node, child.value, schemapath.Join(path, child.step), validateNode)
		if isViolation(err) {
			return err
		}
		result = errors.Join(result, err)
	}
	return result
}

// childValue is a member or an item of a JSON value.
type childValue struct {
	step  string
	slot  node.Slot
	value any
}

func listChildValues(n *node.Node, value any) []childValue {
	var children []childValue
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if slot, isDeclared := findMemberSlot(n, key); isDeclared {
				children = append(children, childValue{step: key, slot: slot, value: value[key]})
			}
		}
	case []any:
		if n.Element.Node == nil {
			return nil
		}
		// The items of a zero array are all equal.
		for _, item := range slices.CompactFunc(slices.Clone(value), reflect.DeepEqual) {
			children = append(children, childValue{step: schemapath.ElementStep, slot: n.Element, value: item})
		}
	}
	return children
}

// MayAccept reports whether the keywords of n, apart from its CEL rules and its children, accept value.
func MayAccept(n *node.Node, value any) bool { return !isViolation(validateKeywords(n, value)) }

// validateKeywords validates value against n, without the CEL rules and the children of n.
func validateKeywords(n *node.Node, value any) error {
	if message := checkCollection(n, value); message != "" {
		return &Violation{Message: message}
	}
	if !guard.IsZeroInValueBounds(n) && isZeroText(value) {
		return &Violation{Message: "is outside the minimum and maximum"}
	}
	if !hasValueKeywords(n) {
		return nil
	}
	result := validate.NewSchemaValidator(convertSchema(emitWithoutChildren(n)), nil, "", strfmt.Default).
		Validate(parseWithFloats([]byte(formatJSON(value))))
	if result.IsValid() {
		return nil
	}
	return &Violation{Message: strings.TrimPrefix(strings.TrimSpace(result.Errors[0].Error()), "in body ")}
}

// isZeroText reports whether value is Go's encoding of a zero duration or quantity.
func isZeroText(value any) bool { return value == "0s" || value == "0" }

// checkCollection returns why n rejects value because of what its children declare, or "".
func checkCollection(n *node.Node, value any) string {
	switch value := value.(type) {
	case map[string]any:
		for i := range n.Properties {
			if _, isPresent := value[n.Properties[i].Name]; n.Properties[i].Required && !isPresent {
				return n.Properties[i].Name + " is required"
			}
		}
	case []any:
		if n.Element.Node != nil && !n.Element.IsNullable() && slices.Contains(value, nil) {
			return "an item is null"
		}
		if n.ListType != "" && n.ListType != "atomic" && len(value) > 1 && reflect.DeepEqual(value[0], value[1]) {
			return "has duplicate items"
		}
	}
	return ""
}

// hasValueKeywords reports whether the server's OpenAPI validator can reject a value of n's Go type.
func hasValueKeywords(n *node.Node) bool {
	var noLimit node.SizeRange
	return n.HasCustomCodec || n.Format != "" || n.Minimum.Set || n.Maximum.Set || n.MultipleOf != 0 ||
		n.Length != noLimit || n.ItemCount != noLimit || n.PropertyCount != noLimit ||
		len(n.Enum)+len(n.Patterns)+len(n.Not)+len(n.AllOf)+len(n.AnyOf)+len(n.OneOf) > 0
}

func emitWithoutChildren(n *node.Node) *apiextensionsv1.JSONSchemaProps {
	shallow := *n
	shallow.Properties = nil
	shallow.Element = node.Slot{}
	shallow.Description = ""
	shallow.Rules = nil
	return node.Emit(&shallow, node.EmitOptions{})
}

// validateRules evaluates the CEL rules of n itself.
func (c *closer) validateRules(n *node.Node, value any) error {
	return c.evaluateRules(n, n.Rules, value)
}

// evaluateRules evaluates rules as if n declared them.
func (c *closer) evaluateRules(n *node.Node, rules []node.Rule, value any) error {
	var createRules []apiextensionsv1.ValidationRule
	for _, rule := range rules {
		// The server skips a transition rule if there is no old value.
		if !node.UsesOldSelf(rule.Rule) || rule.OptionalOldSelf != nil && *rule.OptionalOldSelf {
			createRules = append(createRules, rule.ValidationRule)
		}
	}
	if len(createRules) == 0 {
		return nil
	}
	if c.Kind == nil || c.Kind.EvaluateRules == nil {
		return errUnevaluatedRules
	}
	schema := node.Emit(n, node.EmitOptions{})
	schemapath.Transform(schema, "", func(_ string, descendant *apiextensionsv1.JSONSchemaProps) bool {
		descendant.XValidations = nil
		return true
	})
	schema.XValidations = createRules
	return c.Kind.EvaluateRules(schema, value)
}
