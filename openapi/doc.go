// Package openapi converts CRDs to OpenAPI v2, OpenAPI v3 and JSON Schema without a
// cluster. The paths and the built-in models are those that the API server publishes.
// The output does not depend on the order of the CRDs.
//
//   - [V2] and [V3] build one document for a set of CRDs, for client generators.
//   - [Schema] returns the self-contained OpenAPI schema of one kind.
//   - [JSONSchema] returns a schema for editors and kubeconform.
package openapi
