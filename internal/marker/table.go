package marker

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
)

// definition describes one marker.
type definition struct {
	name    string
	targets Target
	// fix shows the correct argument syntax when parse fails.
	fix string
	// parse applies the full text of the marker to p.
	parse func(p *parser, text string) error
	// isUnsupported is set, and parse is nil, for a marker that is only reported.
	isUnsupported bool
}

// table maps a marker's name, without the "+", to its definition.
type table map[string]*definition

// The table refers to itself through the wrapper tags, so sync.OnceValue would be an initialization cycle.
var (
	sharedTable     table
	sharedTableOnce sync.Once
)

func getTable() table {
	sharedTableOnce.Do(func() { sharedTable = newTable() })
	return sharedTable
}

func newTable() table {
	t := table{}
	t.defineValidationTags()
	t.defineValidationMarkers(validationPrefix, "")
	t.defineValidationMarkers(validationPrefix+"items:", "items.")
	t.defineFieldMarkers()
	t.definePresenceMarkers()
	t.defineEnumMarkers()
	t.defineDefaultMarkers()
	t.defineDocumentationMarkers()
	t.defineTopologyMarkers()
	t.defineUnionMarkers()
	t.defineDiscriminatedUnionMarkers()
	t.defineKindMarkers()
	t.definePackageMarkers()
	return t
}

// IsPackageMarker reports whether text, which starts with "+", is a marker that can apply to a package.
func IsPackageMarker(text string) bool {
	def := findDefinition(text)
	return def != nil && def.targets&Package != 0
}

// ListTargets maps the name of each known marker to its targets.
func ListTargets() map[string]Target {
	targets := map[string]Target{}
	for name, def := range getTable() {
		targets[name] = def.targets
	}
	return targets
}

// findDefinition returns nil for an unknown marker. The last segment before "="
// may be the name of the first argument, as in +kubebuilder:resource:path=widgets.
func findDefinition(text string) *definition {
	if strings.HasPrefix(text[1:], tagPrefix) {
		return getTable()[extractName(text)]
	}
	name, _, hasValue := strings.Cut(text[1:], "=")
	def := getTable()[name]
	if def == nil && hasValue {
		return getTable()[trimLastSegment(name)]
	}
	return def
}

// trimLastSegment returns name up to its last colon, or "" if it has none.
func trimLastSegment(name string) string {
	return name[:max(0, strings.LastIndexByte(name, ':'))]
}

// getLastSegment returns name after its last colon, or all of it if it has none.
func getLastSegment(name string) string {
	return name[strings.LastIndexByte(name, ':')+1:]
}

// defineRaw adds a marker whose argument is the unparsed text after "=".
func (t table) defineRaw(name string, targets Target, fix string, apply func(p *parser, argument string) error) {
	parse := func(p *parser, text string) error {
		argument, err := extractArgument(text)
		if err != nil {
			return err
		}
		return apply(p, strings.TrimSpace(argument))
	}
	t[name] = &definition{name: name, targets: targets, fix: fix, parse: parse}
}

func extractArgument(text string) (string, error) {
	if strings.HasPrefix(text[1:], tagPrefix) {
		return extractTagValue(text)
	}
	_, argument, _ := strings.Cut(text, "=")
	return argument, nil
}

// defineFlag adds a marker that takes no argument.
func (t table) defineFlag(name string, targets Target, apply func(*parser)) {
	t.defineRaw(name, targets, "remove the value", func(p *parser, argument string) error {
		if argument != "" {
			return fmt.Errorf("expected no value, got %.140q", argument)
		}
		apply(p)
		return nil
	})
}

// anyValue is the argument of a marker that takes any JSON value.
type anyValue struct{ Value any }

// defineTyped adds a marker whose arguments controller-tools parses into a T.
func defineTyped[T any](t table, name string, targets Target, fix string, apply func(*parser, T)) {
	getGrammar := sync.OnceValues(func() (*markers.Definition, error) { return newGrammar[T](name) })
	parse := func(p *parser, text string) error {
		grammar, err := getGrammar()
		if err != nil {
			return err
		}
		arguments, err := parseArguments[T](grammar, text)
		if err != nil {
			return err
		}
		apply(p, arguments)
		return nil
	}
	t[name] = &definition{name: name, targets: targets, fix: fix, parse: parse}
}

// newGrammar always passes DescribesField: the target does not affect parsing, and [Parse] checks it.
func newGrammar[T any](name string) (*markers.Definition, error) {
	var prototype T
	if _, isAnyValue := any(prototype).(anyValue); isAnyValue {
		return markers.MakeAnyTypeDefinition(name, markers.DescribesField, prototype)
	}
	return markers.MakeDefinition(name, markers.DescribesField, prototype)
}

func parseArguments[T any](grammar *markers.Definition, text string) (arguments T, err error) {
	// controller-tools panics on some malformed values.
	defer func() {
		if recover() != nil {
			err = errors.New("malformed arguments")
		}
	}()
	value, err := grammar.Parse(text)
	if err != nil {
		return arguments, extractFirstError(err)
	}
	return value.(T), nil
}

// extractFirstError drops the follow-on errors of controller-tools' scanner, and the column number.
func extractFirstError(err error) error {
	if list, isList := errors.AsType[loader.ErrList](err); isList && len(list) > 0 {
		err = list[0]
	}
	if scannerErr, isScannerErr := errors.AsType[*markers.ScannerError](err); isScannerErr {
		return errors.New(scannerErr.Msg)
	}
	return err
}
