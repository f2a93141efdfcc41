package marker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/gengo/v2/codetags"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

// olderUnionMarkers are those of KEP-1027, which preceded the +k8s: tags.
var olderUnionMarkers = []string{"union", "unionDiscriminator", "unionMember", "unionMember,optional", "unionDeprecated"}

func (t table) defineDiscriminatedUnionMarkers() {
	t.defineUnionTag("k8s:unionDiscriminator", keyword.Discriminator, "", "union")
	t.defineUnionTag("k8s:unionMember", keyword.UnionMember, "", "union", "memberName")
	// These unions have names of their own, and no discriminator.
	t.defineUnionTag("k8s:zeroOrOneOfMember", keyword.OptionalUnionMember, "zeroOrOneOf:", "union", "memberName")

	t.defineFlagKeyword("union", Field|Type, "", keyword.ImplicitUnion)
	t.defineFlagKeyword("unionDiscriminator", Field, "", keyword.Discriminator)
	t.defineFlagKeyword("unionMember,optional", Field, "", keyword.OptionalUnionMember)
	t.defineFlagKeyword("unionDeprecated", Field, "", keyword.OptionalUnionMember)
	t.defineRaw("unionMember", Field, "write +unionMember=Value or +unionMember=Value,optional", (*parser).addOlderUnionMember)
}

// defineUnionTag adds a tag that takes the named string arguments. unionPrefix precedes the name of its union.
func (t table) defineUnionTag(name, keywordName, unionPrefix string, argumentNames ...string) {
	fix := fmt.Sprintf(`write +%s, or +%[1]s(%s: "…")`, name, strings.Join(argumentNames, `: "…", `))
	t.defineTag(name, Field, fix, func(p *parser, tag codetags.Tag) error {
		if tag.ValueType != codetags.ValueTypeNone {
			return errors.New("expected no value")
		}
		for _, argument := range tag.Args {
			if !slices.Contains(argumentNames, argument.Name) {
				return fmt.Errorf("unknown argument %.140q", argument.Name)
			}
		}
		var values []string
		if memberName, found := tag.NamedArg("memberName"); found {
			values = []string{memberName.Value}
		}
		union, _ := tag.NamedArg("union")
		p.addUse("", keywordName, values...).Union = unionPrefix + union.Value
		return nil
	})
}

func (p *parser) addOlderUnionMember(argument string) error {
	value, option, _ := strings.Cut(argument, ",")
	keywordName := keyword.UnionMember
	switch strings.TrimSpace(option) {
	case "":
	case "optional":
		keywordName = keyword.OptionalUnionMember
	default:
		return fmt.Errorf("unknown option %.140q", option)
	}
	if value == "" {
		p.addUse("", keywordName)
	} else {
		p.addUse("", keywordName, strings.Trim(value, `" `))
	}
	return nil
}
