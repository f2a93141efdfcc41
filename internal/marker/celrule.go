package marker

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

// ruleArguments are the arguments of +kubebuilder:validation:XValidation.
type ruleArguments struct {
	Rule              string
	Message           string `marker:",optional"`
	MessageExpression string `marker:",optional"`
	Reason            string `marker:",optional"`
	FieldPath         string `marker:",optional"`
	OptionalOldSelf   *bool  `marker:",optional"`
}

func (p *parser) addRule(elementPrefix string, arguments ruleArguments) {
	if slices.ContainsFunc([]string{arguments.Rule, arguments.MessageExpression}, hasTypographicQuote) {
		p.addError("the CEL rule contains a typographic quote, which gofmt substitutes for '' in a doc comment",
			`write size(self) == 0, or \"\" for the empty string`)
		return
	}
	rule := &node.Rule{
		Rule:              arguments.Rule,
		Message:           arguments.Message,
		MessageExpression: arguments.MessageExpression,
		FieldPath:         arguments.FieldPath,
		OptionalOldSelf:   arguments.OptionalOldSelf,
	}
	if arguments.Reason != "" {
		rule.Reason = new(apiextensionsv1.FieldValueErrorReason(arguments.Reason))
	}
	p.addUse(elementPrefix, keyword.Rule).Rule = rule
}

// hasTypographicQuote reports a typographic double quote outside the string literals of a CEL expression.
func hasTypographicQuote(expression string) bool {
	var openQuote rune
	isEscaped := false
	for _, char := range expression {
		inLiteral := openQuote != 0
		switch {
		case isEscaped:
			isEscaped = false
		case inLiteral && char == openQuote:
			openQuote = 0
		case inLiteral:
			isEscaped = char == '\\'
		case char == '\'' || char == '"':
			openQuote = char
		case char == '”' || char == '“':
			return true
		}
	}
	return false
}
