package crd

import (
	"context"
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// evaluateRules implements writeback.KindOptions.EvaluateRules.
func evaluateRules(schema *apiextensionsv1.JSONSchemaProps, value any) error {
	converted, err := manifest.ConvertToStructural(schema)
	if err != nil {
		return err
	}
	validator := cel.NewValidator(converted.Structural, schema.XEmbeddedResource, celconfig.PerCallLimit)
	errs, _ := validator.Validate(context.Background(), nil, converted.Structural, value, nil, celconfig.RuntimeCELCostBudget)
	if len(errs) == 0 {
		return nil
	}

	// The validator also rejects a value if a rule does not compile, which validateDefinition reports.
	declaredType := model.SchemaDeclType(converted.Structural, schema.XEmbeddedResource)
	environments := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	results, err := cel.Compile(converted.Structural, declaredType, celconfig.PerCallLimit, environments, cel.StoredExpressionsEnvLoader())
	for _, result := range results {
		if result.Error != nil {
			err = errors.Join(err, result.Error)
		}
	}
	if err != nil {
		return err
	}
	return &writeback.Violation{Message: errs[0].Detail}
}
