package conversion

import (
	"encoding"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	kjson "sigs.k8s.io/json"
)

// Rule states one difference between a spoke and the hub. In a path such as spec.ports[*].name,
// [*] is the items of a list or the values of a map. [New] reports invalid rules.
type Rule struct {
	kind               ruleKind
	spokePath, hubPath string
	toHub, toSpoke     function
	spokeType, hubType reflect.Type
	addedValue         []byte
	err                error
}

type ruleKind int

const (
	renameField ruleKind = iota + 1
	convertField
	removeField
	addField
)

// function is a ConvertField function on JSON text.
type function func(input []byte) ([]byte, error)

// RenameField pairs the spoke's field at spokePath with the hub's at hubPath. Their descendants
// are paired by name, unless they have rules of their own. The parents may differ, but a field
// cannot move into or out of a list item or map value.
func RenameField(spokePath, hubPath string) Rule {
	return Rule{kind: renameField, spokePath: spokePath, hubPath: hubPath}
}

// ConvertField pairs two fields whose values differ in type or unit. S and H are the Go types of
// the spoke's and the hub's value. The functions must be deterministic and safe for concurrent
// use, and are not called for an absent or null value.
//
// They need not be exact inverses: a value that does not survive the round trip is preserved in
// [Annotation]. So is one for which a function returns an error, panics, or returns a result
// that the target's schema rejects; the target field is then left unset, or has its default.
func ConvertField[S, H any](spokePath, hubPath string, toHub func(S) (H, error), toSpoke func(H) (S, error)) Rule {
	rule := Rule{
		kind: convertField, spokePath: spokePath, hubPath: hubPath,
		toHub: wrapFunction(toHub), toSpoke: wrapFunction(toSpoke),
		spokeType: reflect.TypeFor[S](), hubType: reflect.TypeFor[H](),
	}
	if toHub == nil || toSpoke == nil {
		rule.err = errors.New("toHub and toSpoke must not be nil")
	}
	return rule
}

// RemoveField declares that the hub has no counterpart of the spoke's field at spokePath.
// Its value is preserved in [Annotation].
func RemoveField(spokePath string) Rule {
	return Rule{kind: removeField, spokePath: spokePath}
}

// AddField gives the hub's field at hubPath a value for objects in which the spoke supplies none.
// value is encoded as JSON. An optional hub field, or one with a default, needs no rule.
func AddField(hubPath string, value any) Rule {
	encoded, err := json.Marshal(value)
	return Rule{kind: addField, hubPath: hubPath, addedValue: encoded, err: err}
}

// formatCall returns the call that created r, for error messages.
func (r Rule) formatCall() string {
	switch r.kind {
	case renameField:
		return fmt.Sprintf("RenameField(%q, %q)", r.spokePath, r.hubPath)
	case convertField:
		return fmt.Sprintf("ConvertField(%q, %q, ...)", r.spokePath, r.hubPath)
	case removeField:
		return fmt.Sprintf("RemoveField(%q)", r.spokePath)
	case addField:
		return fmt.Sprintf("AddField(%q, ...)", r.hubPath)
	}
	return "Rule{}"
}

// errPanic marks the failure of a function that panicked. Unlike a returned error it is logged.
var errPanic = errors.New("ConvertField function panicked")

func wrapFunction[In, Out any](convert func(In) (Out, error)) function {
	isPlainInput, isPlainOutput := isPredeclaredScalar(reflect.TypeFor[In]()), isPredeclaredScalar(reflect.TypeFor[Out]())
	return func(input []byte) (output []byte, err error) {
		defer func() {
			if recovered := recover(); recovered != nil {
				err = fmt.Errorf("%w: %v", errPanic, recovered)
			}
		}()
		var argument In
		if err := decodeArgument(input, &argument, isPlainInput); err != nil {
			return nil, err
		}
		result, err := convert(argument)
		if err != nil {
			return nil, err
		}
		if integer, isInt64 := any(result).(int64); isInt64 {
			return strconv.AppendInt(nil, integer, 10), nil
		}
		if isPlainOutput {
			return jsonv2.Marshal(&result)
		}
		return json.Marshal(&result)
	}
}

func decodeArgument[In any](input []byte, argument *In, isPlain bool) (err error) {
	switch number := any(argument).(type) {
	case *int64:
		*number, err = strconv.ParseInt(string(input), 10, 64)
		return err
	case *float64:
		*number, err = strconv.ParseFloat(string(input), 64)
		return err
	}
	if isPlain {
		return jsonv2.Unmarshal(input, argument)
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(input, argument)
}

// isPredeclaredScalar reports whether the faster encoding/json/v2 treats goType as Kubernetes' own codec does.
func isPredeclaredScalar(goType reflect.Type) bool {
	return goType.PkgPath() == "" && (goType.Kind() <= reflect.Float64 || goType.Kind() == reflect.String)
}

// canDecode reports whether goType can hold values of the OpenAPI type schemaType.
func canDecode(goType reflect.Type, schemaType string) bool {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	pointerType := reflect.PointerTo(goType)
	if schemaType == "" || goType.Kind() == reflect.Interface || pointerType.Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return true
	}
	if pointerType.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return schemaType == "string"
	}
	switch goType.Kind() {
	case reflect.Bool:
		return schemaType == "boolean"
	case reflect.String:
		return schemaType == "string" || goType == reflect.TypeFor[json.Number]()
	case reflect.Float32, reflect.Float64:
		return schemaType == "number" || schemaType == "integer"
	case reflect.Slice, reflect.Array:
		return schemaType == "array" || schemaType == "string" && goType.Elem().Kind() == reflect.Uint8
	case reflect.Map, reflect.Struct:
		return schemaType == "object"
	}
	return schemaType == "integer" && goType.ConvertibleTo(reflect.TypeFor[int]())
}
