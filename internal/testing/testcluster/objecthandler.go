package testcluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// WaitForObjectHandler returns once the server handles objects by every CRD that was written before the call.
//
// Discovery and OpenAPI do not show that. The handler of objects switches to a changed CRD under a lock
// that it also holds while it builds the storage of any other, so it lags when tests run in parallel.
// It processes CRD events in order, and it starts the establishing of a new CRD, which is therefore a barrier.
func (c *Cluster) WaitForObjectHandler(ctx context.Context) error {
	group := "barrier-" + strings.ToLower(rand.Text()) + ".example.com"
	barrier := &apiextensionsv1.CustomResourceDefinition{
		Name: "barriers." + group,
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: "barriers", Kind: "Barrier"},
			Scope: apiextensionsv1.ClusterScoped,
			// A version that is not served costs no discovery or OpenAPI document.
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name:    "v1",
				Storage: true,
				Schema:  &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
	client := c.NewCRDClient()
	if _, err := client.Create(ctx, barrier, metav1.CreateOptions{}); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, false, func(ctx context.Context) (bool, error) {
		live, err := client.Get(ctx, barrier.Name, metav1.GetOptions{})
		return err == nil && apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established), err
	})
	if err != nil {
		return fmt.Errorf("waiting for %s to be established: %w", barrier.Name, err)
	}
	return nil
}
