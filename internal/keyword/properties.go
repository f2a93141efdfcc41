package keyword

import (
	"fmt"
	"regexp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

func applyRequired(t *target, use *Use) *diagnostic.Error {
	t.property.Presence = node.NewOptionalBool(use.IsEnabled())
	return nil
}

func applyOptional(t *target, use *Use) *diagnostic.Error {
	t.property.Presence = node.NewOptionalBool(!use.IsEnabled())
	return nil
}

func applyColumn(t *target, use *Use) *diagnostic.Error {
	if use.getText() == "" {
		return diagnostic.New("column requires a name", "write column=Name")
	}
	switch {
	case isConditionList(t.Node):
		return diagnostic.New(use.formatEntry()+" would print the whole list", "to print the status of a condition, write conditionColumn=Type")
	case t.Type == node.Array || t.Type == node.Object:
		return newTypeError(use.Name, scalarTypes, t.Node,
			"move it to a field inside, or give a JSONPath in crd.Options.AdditionalPrinterColumns")
	}
	t.property.EditBindings().Column = use.getText()
	return nil
}

// conditionTypePattern matches the types that metav1.Condition accepts. None needs an escape in a JSONPath.
var conditionTypePattern = regexp.MustCompile(`^([a-z0-9][-a-z0-9.]*/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$`)

func applyConditionColumn(t *target, use *Use) *diagnostic.Error {
	if !isConditionList(t.Node) {
		return diagnostic.New("conditionColumn applies to a list whose items have the string fields type and status",
			"move it to the field of type []metav1.Condition")
	}
	for _, conditionType := range use.listTexts() {
		if !conditionTypePattern.MatchString(conditionType) {
			cause := fmt.Sprintf("conditionColumn must be the type of a condition, got %q", conditionType)
			return diagnostic.New(cause, "write conditionColumn=Ready")
		}
	}
	t.property.EditBindings().ConditionColumns = use.listTexts()
	return nil
}

func isConditionList(n *node.Node) bool {
	hasString := func(name string) bool {
		property := n.Element.FindProperty(name)
		return property != nil && property.Type == node.String
	}
	return n.Type == node.Array && n.Element.Node != nil && hasString("type") && hasString("status")
}

func applySelectable(t *target, use *Use) *diagnostic.Error {
	const selectableTypes = stringType | integerType | booleanType
	if t.Type == "" || !getNodeTypes(t.Node).intersects(selectableTypes) {
		return newTypeError(use.Name, selectableTypes, t.Node, "remove it")
	}
	t.property.EditBindings().Selectable = use.IsEnabled()
	return nil
}

func applyScale(t *target, use *Use) *diagnostic.Error {
	if err := checkChoice(use.Name, use.getText(), "spec", "status", "selector"); err != nil {
		return err
	}
	expectedType := integerType
	if use.getText() == "selector" {
		expectedType = stringType
	}
	if getNodeTypes(t.Node) != expectedType {
		return newTypeError(use.formatEntry(), expectedType, t.Node, "change the field's type")
	}
	t.property.EditBindings().Scale = use.getText()
	t.property.MayBeNull = false
	return nil
}

func applyOneOfRequired(t *target, use *Use) *diagnostic.Error {
	t.property.EditBindings().OneOfGroups = use.listTexts()
	t.property.MayBeNull = false // A null would satisfy the group's required list.
	return nil
}

func applyAnyOfRequired(t *target, use *Use) *diagnostic.Error {
	t.property.EditBindings().AnyOfGroups = use.listTexts()
	t.property.MayBeNull = false // A null would satisfy the group's required list.
	return nil
}

// AddAlternatives sets the oneOf and anyOf of the object n from the oneof_required and
// anyof_required groups of its properties.
func AddAlternatives(n *node.Node) {
	var oneOf, anyOf requiredGroups
	for i := range n.Properties {
		if property := &n.Properties[i]; property.Bindings != nil {
			oneOf.addProperty(property.Name, property.Bindings.OneOfGroups)
			anyOf.addProperty(property.Name, property.Bindings.AnyOfGroups)
		}
	}
	if oneOf.schemas != nil || anyOf.schemas != nil {
		n.OneOf, n.AnyOf = oneOf.schemas, anyOf.schemas
	}
}

// requiredGroups has one schema for each group name, in order of first use.
type requiredGroups struct {
	indexByName map[string]int
	schemas     []apiextensionsv1.JSONSchemaProps
}

func (g *requiredGroups) addProperty(propertyName string, groupNames []string) {
	if g.indexByName == nil {
		g.indexByName = map[string]int{}
	}
	for _, groupName := range groupNames {
		index, found := g.indexByName[groupName]
		if !found {
			index = len(g.schemas)
			g.indexByName[groupName] = index
			g.schemas = append(g.schemas, apiextensionsv1.JSONSchemaProps{})
		}
		g.schemas[index].Required = append(g.schemas[index].Required, propertyName)
	}
}
