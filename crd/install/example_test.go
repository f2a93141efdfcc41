package install_test

import (
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
)

func ExampleApply() {
	server, err := testserver.Start()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = server.Stop() }()

	type Old struct {
		Size int `json:"size"`
	}
	type New struct {
		Size int    `json:"size"`
		Zone string `json:"zone,omitempty"`
	}
	ctx, gvk := context.Background(), crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

	newCRD := crd.Must(crd.For[New, crd.None](gvk, crd.Options{}))
	results, err := install.Apply(ctx, server.Config, install.Options{Release: "2.0.0"}, newCRD)
	fmt.Println(results[0].Action, err)

	// A replica of the old release starts again.
	oldCRD := crd.Must(crd.For[Old, crd.None](gvk, crd.Options{}))
	results, err = install.Apply(ctx, server.Config, install.Options{Release: "1.0.0"}, oldCRD)
	fmt.Println(results[0].Action, results[0].Changes, err)
	// Output:
	// created <nil>
	// kept [Destructive: v1 spec.zone: the field is removed] <nil>
}

func ExamplePlanUpgrade() {
	type Old struct {
		Size int    `json:"size"`
		Zone string `json:"zone,omitempty"`
	}
	type New struct {
		Size int `json:"size"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	released := []*apiextensionsv1.CustomResourceDefinition{crd.Must(crd.For[Old, crd.None](gvk, crd.Options{}))}
	desired := crd.Must(crd.For[New, crd.None](gvk, crd.Options{}))

	_, err := install.PlanUpgrade(install.Options{Release: "2.0.0"}, released, desired)
	fmt.Println(err)

	opts := install.Options{Release: "2.0.0", AllowLoss: []install.Loss{{Path: "spec.zone"}}}
	results, err := install.PlanUpgrade(opts, released, desired)
	fmt.Println(results[0].Action, err)
	// Output:
	// widgets.example.com: nothing is written, because these changes may lose data:
	// 	Destructive: v1 spec.zone: the field is removed
	// if that is intended, set Options.Release and AllowLoss: []install.Loss{{Path: "spec.zone"}}
	// configured <nil>
}

func printRules(rules []rbacv1.PolicyRule) {
	data, err := yaml.Marshal(rules)
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(string(data))
}

func ExampleBuildPolicyRules() {
	type Spec struct {
		Size int `json:"size"`
	}
	def := crd.Must(crd.For[Spec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))

	rules := install.BuildPolicyRules(install.RuleOptions{Migrate: true}, def)
	printRules(rules)
	// Output:
	// - apiGroups:
	//   - apiextensions.k8s.io
	//   resourceNames:
	//   - widgets.example.com
	//   resources:
	//   - customresourcedefinitions
	//   verbs:
	//   - get
	//   - create
	//   - patch
	// - apiGroups:
	//   - apiextensions.k8s.io
	//   resourceNames:
	//   - widgets.example.com
	//   resources:
	//   - customresourcedefinitions/status
	//   verbs:
	//   - patch
	// - apiGroups:
	//   - example.com
	//   resources:
	//   - widgets
	//   verbs:
	//   - get
	//   - list
	//   - patch
}

func ExampleBuildPolicyRules_certificate() {
	rules := install.BuildPolicyRules(install.RuleOptions{CertificateSecret: "widget-conversion-certificate"})
	printRules(rules)
	// Output:
	// - apiGroups:
	//   - ""
	//   resourceNames:
	//   - widget-conversion-certificate
	//   resources:
	//   - secrets
	//   verbs:
	//   - get
	//   - update
	// - apiGroups:
	//   - ""
	//   resources:
	//   - secrets
	//   verbs:
	//   - create
}
