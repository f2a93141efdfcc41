package keyword

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The keywords of the declarative validation tags that have no equivalent in a struct tag.
const (
	// KubernetesFormat is +k8s:format.
	KubernetesFormat = "kubernetesFormat"
	// MaxBytes is +k8s:maxBytes.
	MaxBytes = "maxBytes"
)

const (
	dnsLabelPattern      = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	dnsSubdomainPattern  = dnsLabelPattern + `(\.` + dnsLabelPattern + `)*`
	caselessLabelPattern = `[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?`
	labelNamePattern     = `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`
)

// kubernetesFormat is a value of +k8s:format as schema constraints. The API server knows only
// two of these formats in a CRD, and only since 1.34, so all of them become patterns.
type kubernetesFormat struct {
	// patterns must all match the whole string.
	patterns []string
	// forbiddenPattern, if set, must match no part of it.
	forbiddenPattern string
	// maxLength is 0 if there is no limit.
	maxLength int64
}

// kubernetesFormats is tested against the functions of k8s.io/apimachinery/pkg/api/validate.
var kubernetesFormats = map[string]kubernetesFormat{
	"k8s-short-name":         {patterns: []string{dnsLabelPattern}, maxLength: 63},
	"k8s-long-name":          {patterns: []string{dnsSubdomainPattern}, maxLength: 253},
	"k8s-long-name-caseless": {patterns: []string{caselessLabelPattern + `(\.` + caselessLabelPattern + `)*`}, maxLength: 253},
	"k8s-resource-pool-name": {patterns: []string{dnsLabelPattern + `([./]` + dnsLabelPattern + `)*`}, maxLength: 253},
	"k8s-label-value":        {patterns: []string{`(` + labelNamePattern + `)?`}, maxLength: 63},
	"k8s-path-segment-name":  {patterns: []string{`(\.?[^./%][^/%]*|\.\.[^/%]+)?`}},
	"k8s-uuid":               {patterns: []string{`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`}, maxLength: 36},
	"k8s-label-key": {
		patterns:  []string{`(` + dnsSubdomainPattern + `/)?` + labelNamePattern, `([^/]{1,253}/)?[^/]+`},
		maxLength: 253 + 1 + 63,
	},
	"k8s-prefixed-label-key": {
		patterns:  []string{dnsSubdomainPattern + `/` + labelNamePattern, `[^/]{1,253}/.+`},
		maxLength: 253 + 1 + 63,
	},
	// The prefix is shorter, since a quota puts "requests." before it.
	"k8s-extended-resource-name": {
		patterns:         []string{dnsSubdomainPattern + `/` + labelNamePattern, `[^/]{1,244}/.+`},
		forbiddenPattern: `^requests\.|kubernetes\.io/`,
		maxLength:        244 + 1 + 63,
	},
	"k8s-resource-fully-qualified-name": {
		patterns:  []string{dnsSubdomainPattern + `/[A-Za-z_][A-Za-z0-9_]{0,31}`, `[^/]{1,63}/.+`},
		maxLength: 63 + 1 + 32,
	},
}

func applyKubernetesFormat(t *target, use *Use) *diagnostic.Error {
	if err := checkChoice("+k8s:format", use.getText(), slices.Sorted(maps.Keys(kubernetesFormats))...); err != nil {
		return err
	}
	format := kubernetesFormats[use.getText()]
	anchoredFormat := "^%s$"
	if t.treatsEmptyAsUnset(use) {
		anchoredFormat = "^(%s)?$"
	}
	for _, pattern := range format.patterns {
		t.AddPattern(fmt.Sprintf(anchoredFormat, pattern))
	}
	if format.forbiddenPattern != "" {
		t.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: format.forbiddenPattern})
	}
	if format.maxLength > 0 {
		t.Length.TightenMaximum(format.maxLength)
	}
	return nil
}

// treatsEmptyAsUnset reports a non-pointer field whose zero value upstream does not validate, because
// the field is optional. The same holds for Kubernetes' own types, whose zero values Go must be able to write.
func (t *target) treatsEmptyAsUnset(use *Use) bool {
	if t.property == nil || t.property.DeclaringType == nil {
		return false
	}
	field, found := t.property.DeclaringType.FieldByName(t.property.GoName)
	isOptional := t.property.Presence == node.False || use.Origin == diagnostic.FromUpstream
	return found && field.Type.Kind() != reflect.Pointer && isOptional
}

// applyMaxBytes adds a rule to maxLength, which counts characters.
func applyMaxBytes(t *target, use *Use) *diagnostic.Error {
	byteCount, err := stringLength.tightenRange(t, use, (*node.SizeRange).TightenMaximum)
	// The rule may exceed the cost budget in a list of Kubernetes' own types, which the user cannot bound.
	if err != nil || use.Origin == diagnostic.FromUpstream {
		return err
	}
	t.addRule(node.Rule{
		Rule:    fmt.Sprintf("size(bytes(self)) <= %d", byteCount),
		Message: fmt.Sprintf("must have at most %d bytes", byteCount),
	}, use)
	return nil
}
