// Package schema derives the structural schema of a Go type, in the form that a
// CustomResourceDefinition holds.
//
// Fields follow encoding/json. Constraints come from struct tags, from methods of
// the types, and from kubebuilder markers if a [Source] is given. The schema also
// rejects the values that the Go type could not decode.
//
// The package links neither the API server nor client-go, so it does not compile
// CEL rules or validate defaults against the schema. Package crd does both.
//
// # Struct tags
//
// The jsonschema tag holds keywords, separated by commas. Semicolons separate the
// values of one keyword, and single quotes protect a value that contains either:
//
//	Mode string `json:"mode" jsonschema:"enum=fast;safe,default=safe"`
//
// The other tags take their value verbatim, except for jsonschema_extras:
//
//	description             the description
//	jsonschema_description  the same
//	jsonschema_extras       x-kubernetes-* extensions, as key=value pairs
//	cel                     one CEL validation rule
//	celMessage              the rule's error message
//	celMessageExpression    a CEL expression that computes the message
//	celReason               the rule's reason, such as FieldValueForbidden
//	celFieldPath            the field that the error is reported on, such as .max
//	celOptionalOldSelf      true evaluates a rule that uses oldSelf on create too
//
// The tags of an exported struct{} field with json:"-" apply to the struct that declares it.
//
// # Keywords
//
// For any value:
//
//	description=text  the description
//	title=text        a short title
//	default=value     the value that the server sets if the field is absent
//	example=value     an example, for documentation only
//	nullable          accepts and stores null
//	immutable         rejects updates that change or remove the value, as Go sees it
//
// For strings, numbers and booleans:
//
//	enum=a;b            the accepted values
//	format=name         the format of a string or a number, such as uuid
//	minLength=n         the minimum length of a string
//	maxLength=n         the maximum length of a string
//	pattern=regexp      a regular expression that a string must match
//	minimum=n           the inclusive lower bound of a number, a duration or a quantity
//	maximum=n           the inclusive upper bound of a number, a duration or a quantity
//	exclusiveMinimum=n  the exclusive lower bound of a number, a duration or a quantity
//	exclusiveMaximum=n  the exclusive upper bound of a number, a duration or a quantity
//	multipleOf=n        a factor of every accepted number
//
// For lists:
//
//	minItems=n       the minimum number of items
//	maxItems=n       the maximum number of items
//	listType=type    how server-side apply merges the list: atomic, set or map
//	listMapKey=a;b   the fields that identify an item of a map list
//	uniqueItems      the same as listType=set
//
// For maps and structs:
//
//	minProperties=n        the minimum number of keys
//	maxProperties=n        the maximum number of keys
//	mapType=type           how server-side apply merges the object: atomic or granular
//	uncheckedKeys          removes the CEL rule that validates map keys
//	preserveUnknownFields  stores the keys that the schema does not declare
//	embeddedResource       validates apiVersion, kind and metadata of a nested object
//	exactlyOneOf=a;b       requires exactly one of the struct's fields, by JSON name
//	atMostOneOf=a;b        accepts at most one of them
//	atLeastOneOf=a;b       requires at least one of them
//
// For types with a custom JSON encoding, and free-form values:
//
//	type=name                  the JSON type, such as string
//	intOrString                an integer or a string
//	oneof_type=string;integer  the same as intOrString
//	anyof_type=string;integer  the same as intOrString
//	schemaless                 stores the value whole, and checks only its JSON type
//
// For struct fields:
//
//	required              the field must be present
//	optional              the field may be absent
//	oneof_required=group  of the struct's groups, exactly one must have all its fields
//	anyof_required=group  of the struct's groups, at least one must have all its fields
//	column=Name           a column of kubectl get (package crd)
//	conditionColumn=Type  a column with the status of that condition (package crd)
//	selectable            a field for field selectors (package crd)
//	scale=name            a path of the scale subresource: spec, status or selector (package crd)
//
// For the fields of a discriminated union:
//
//	discriminator              the string field that selects a member
//	unionMember=Value          a field that is set exactly when the discriminator is Value
//	optionalUnionMember=Value  a field that may be set only then
//
// The prefixes items. and values. apply a keyword to the items of a list and the
// values of a map, as in values.items.maxLength=5.
//
// docs/tags.md in the repository has an example of each keyword, and the full syntax.
package schema
