package derive

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// hookMethod is a method by which a type describes its own schema.
type hookMethod struct {
	name   string
	lookup methodLookup
	// isKubernetesConvention is set for the methods that packages written for
	// controller-gen have too. They do not set goPackage.isAnnotated.
	isKubernetesConvention bool
}

var (
	swaggerDocHook = &hookMethod{
		name:                   "SwaggerDoc",
		lookup:                 func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("SwaggerDoc") },
		isKubernetesConvention: true,
	}
	openAPITypeHook = &hookMethod{
		name:                   "OpenAPISchemaType",
		lookup:                 func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("OpenAPISchemaType") },
		isKubernetesConvention: true,
	}
	openAPIFormatHook = &hookMethod{
		name:                   "OpenAPISchemaFormat",
		lookup:                 func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("OpenAPISchemaFormat") },
		isKubernetesConvention: true,
	}
	schemaHook = &hookMethod{
		name:   "JSONSchema",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("JSONSchema") },
	}
	aliasHook = &hookMethod{
		name:   "JSONSchemaAlias",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("JSONSchemaAlias") },
	}
	propertyHook = &hookMethod{
		name:   "JSONSchemaProperty",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("JSONSchemaProperty") },
	}
	extendHook = &hookMethod{
		name:   "JSONSchemaExtend",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("JSONSchemaExtend") },
	}
	fieldDocHook = &hookMethod{
		name:   "GetFieldDocString",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("GetFieldDocString") },
	}
	enumHook = &hookMethod{
		name:   "Enum",
		lookup: func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Enum") },
	}
)

// typeHooks gives access to the hook methods of one type.
type typeHooks struct {
	goType reflect.Type
	// isEnabled is false if the methods of goType must not be called.
	isEnabled bool
	// swaggerDoc maps JSON field names to descriptions, and "" to the description of the type.
	swaggerDoc map[string]string
}

func (h typeHooks) getTypeDoc() string { return h.swaggerDoc[""] }

func (w *walker) findHooks(t reflect.Type, chain declarationChain) typeHooks {
	hooks := typeHooks{goType: t, isEnabled: !w.ignoresHooks(chain)}
	hooks.swaggerDoc, _ = callHook(w, hooks, swaggerDocHook, swaggerDocProvider.SwaggerDoc)
	if hooks.swaggerDoc == nil {
		hooks.swaggerDoc = w.findUpstreamDescriptions(t, chain)
	}
	if k8smarkers.CoversPackage(t.PkgPath()) {
		// Of the methods of upstream types, only SwaggerDoc is used.
		hooks.isEnabled = false
	}
	return hooks
}

// declaresHook reports whether the type implements I, the interface of method, and not
// merely by promotion.
func declaresHook[I any](hooks typeHooks, method *hookMethod) bool {
	return hooks.isEnabled && hasMethods[I](hooks.goType) && isHookDeclared(hookKey{goType: hooks.goType, method: method})
}

type hookKey struct {
	goType reflect.Type
	method *hookMethod
}

var isHookDeclared = memo.Memoize(func(key hookKey) bool { return declaresMethod(key.goType, key.method.lookup) })

// callHook passes a pointer to a zero value of the type to call, if the type declares
// method. It reports whether call ran and returned.
func callHook[I, R any](w *walker, hooks typeHooks, method *hookMethod, call func(I) R) (result R, ok bool) {
	if !declaresHook[I](hooks, method) {
		return result, false
	}
	t := hooks.goType
	if !method.isKubernetesConvention {
		w.getPackage(t.PkgPath()).isAnnotated = true
	}
	result, err := callRecovering(func() R { return call(reflect.New(t).Interface().(I)) })
	if err != nil {
		w.reportError(t, "", &diagnostic.Error{Cause: fmt.Errorf("its %s method panicked on the zero value: %w", method.name, err)})
		return result, false
	}
	return result, true
}

// callAliasHook returns the type whose schema JSONSchemaAlias substitutes, or nil.
func (w *walker) callAliasHook(hooks typeHooks) reflect.Type {
	type aliasProvider interface{ JSONSchemaAlias() any }
	value, _ := callHook(w, hooks, aliasHook, aliasProvider.JSONSchemaAlias)
	if w.schemaOverrides[hooks.goType] != nil {
		return nil
	}
	return reflect.TypeOf(value)
}

// callPropertyHook returns the type whose schema JSONSchemaProperty substitutes for field, or nil.
func (w *walker) callPropertyHook(hooks typeHooks, field *jsonfield.Field) reflect.Type {
	type propertyProvider interface{ JSONSchemaProperty(name string) any }
	value, _ := callHook(w, hooks, propertyHook, func(provider propertyProvider) any {
		return provider.JSONSchemaProperty(field.Name)
	})
	return reflect.TypeOf(value)
}

// callFieldDocHook returns the description that GetFieldDocString gives field, or "".
func (w *walker) callFieldDocHook(hooks typeHooks, field *jsonfield.Field) string {
	type fieldDocProvider interface{ GetFieldDocString(goName string) string }
	doc, _ := callHook(w, hooks, fieldDocHook, func(provider fieldDocProvider) string {
		return provider.GetFieldDocString(field.GoName)
	})
	return doc
}

// callEnumHook returns the enum keyword for a method Enum() []T. It ignores other
// signatures, such as protobuf's Enum() *T.
func (w *walker) callEnumHook(hooks typeHooks) []keyword.Use {
	t := hooks.goType
	method, found := enumHook.lookup(reflect.PointerTo(t))
	if !found || method.Type.NumIn() != 1 || method.Type.NumOut() != 1 || method.Type.Out(0).Kind() != reflect.Slice {
		return nil
	}
	encoded, ok := callHook(w, hooks, enumHook, func(receiver any) json.RawMessage {
		slice := method.Func.Call([]reflect.Value{reflect.ValueOf(receiver)})[0]
		// Copy the values, because encoding/json would encode a slice of a byte type as base64.
		values := make([]any, slice.Len())
		for i := range values {
			values[i] = slice.Index(i).Addr().Interface()
		}
		return w.marshalSchema(t, values)
	})
	if !ok {
		return nil
	}
	uses, errs := keyword.ParseJSON(keyword.Enum, encoded, diagnostic.FromMethod)
	w.reportKeywordErrors(t, "", errs)
	return uses
}
