package marker

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

// This file has the settings that several markers can declare: presence, the
// default and the enum. The marker of higher precedence wins, in any order.

// presenceMarkers are in ascending order of precedence.
var presenceMarkers = []struct {
	name, keywordName string
	targets           Target
	impliesNonEmpty   bool
}{
	{name: "k8s:required", keywordName: keyword.Required, targets: Field, impliesNonEmpty: true},
	{name: "required", keywordName: keyword.Required, targets: Field},
	{name: "k8s:optional", keywordName: keyword.Optional, targets: Field},
	{name: "optional", keywordName: keyword.Optional, targets: Field},
	{name: validationPrefix + "Required", keywordName: keyword.Required, targets: Field | Package},
	{name: validationPrefix + "Optional", keywordName: keyword.Optional, targets: Field | Package},
}

func (t table) definePresenceMarkers() {
	for precedence, presence := range presenceMarkers {
		t.defineFlag(presence.name, presence.targets, func(p *parser) {
			if p.target == Package {
				p.OptionalByDefault = p.OptionalByDefault || presence.keywordName == keyword.Optional
				return
			}
			if presence.impliesNonEmpty {
				p.addUse("", keyword.NonEmpty)
			}
			p.setPresence(presence.keywordName, precedence)
		})
	}
}

func (p *parser) setPresence(keywordName string, precedence int) {
	if precedence < p.presencePrecedence {
		return
	}
	if precedence > p.presencePrecedence {
		p.presencePrecedence = precedence
		p.removeUses(keyword.Required, keyword.Optional)
	}
	p.addUse("", keywordName)
}

func (t table) defineDefaultMarkers() {
	defineTyped(t, "kubebuilder:default", Field, anyValueFix, (*parser).addKubebuilderDefault)
	t.defineRaw("default", Field, `write JSON, as in +default="text", or ref(Const)`, (*parser).addKubernetesDefault)
}

// addKubebuilderDefault applies +kubebuilder:default, which replaces any +default.
func (p *parser) addKubebuilderDefault(argument anyValue) {
	if !p.hasKubebuilderDefault {
		p.hasKubebuilderDefault = true
		p.DefaultRef = nil
		p.removeUses(keyword.Default)
	}
	p.addJSONUse("", keyword.Default, argument.Value)
}

// addKubernetesDefault applies +default, whose argument is JSON or ref(Const).
func (p *parser) addKubernetesDefault(argument string) error {
	if p.hasKubebuilderDefault {
		return nil
	}
	if reference, isReference := strings.CutPrefix(argument, "ref("); isReference {
		p.DefaultRef = &Comment{Text: strings.TrimSuffix(reference, ")"), Position: p.comment.Position}
		return nil
	}
	var value json.RawMessage
	if err := json.Unmarshal([]byte(argument), &value); err != nil {
		return err
	}
	p.addJSONUse("", keyword.Default, value)
	return nil
}

// defineEnumMarkers gives +k8s:enum precedence, since controller-gen ignores +enum.
func (t table) defineEnumMarkers() {
	t.defineFlag("k8s:enum", Type, func(p *parser) { p.Enum = new(p.comment) })
	t.defineFlag("enum", Type, func(p *parser) {
		if p.Enum == nil {
			p.Enum = new(p.comment)
		}
	})
}

func (p *parser) removeUses(keywordNames ...string) {
	p.Uses = slices.DeleteFunc(p.Uses, func(use keyword.Use) bool { return slices.Contains(keywordNames, use.Name) })
}
