package parity

import (
	acmev1 "github.com/cert-manager/cert-manager/pkg/apis/acme/v1"
	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	monitoringv1beta1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1beta1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kubeadmv1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/crdreflect/crdreflect/crd"
)

// kind derives one CRD.
type kind func(crd.GVK, crd.Options) (*apiextensionsv1.CustomResourceDefinition, error)

// api is one Go package of kinds.
type api struct {
	name, pkg string
	kinds     []kind
}

const (
	monitoring  = "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/"
	certManager = "github.com/cert-manager/cert-manager/pkg/apis/"
)

var apis = []api{
	{"monitoring-v1", monitoring + "v1", []kind{
		crd.ForObject[monitoringv1.Alertmanager], crd.ForObject[monitoringv1.PodMonitor], crd.ForObject[monitoringv1.Probe],
		crd.ForObject[monitoringv1.Prometheus], crd.ForObject[monitoringv1.PrometheusRule], crd.ForObject[monitoringv1.ServiceMonitor],
		crd.ForObject[monitoringv1.ThanosRuler],
	}},
	{
		"monitoring-v1alpha1",
		monitoring + "v1alpha1",
		[]kind{
			crd.ForObject[monitoringv1alpha1.AlertmanagerConfig],
			crd.ForObject[monitoringv1alpha1.PrometheusAgent],
			crd.ForObject[monitoringv1alpha1.ScrapeConfig],
		},
	},
	{"monitoring-v1beta1", monitoring + "v1beta1", []kind{crd.ForObject[monitoringv1beta1.AlertmanagerConfig]}},
	{"cert-manager", certManager + "certmanager/v1", []kind{
		crd.ForObject[certmanagerv1.Certificate], crd.ForObject[certmanagerv1.CertificateRequest],
		crd.ForObject[certmanagerv1.ClusterIssuer], crd.ForObject[certmanagerv1.Issuer],
	}},
	{"cert-manager-acme", certManager + "acme/v1", []kind{crd.ForObject[acmev1.Challenge], crd.ForObject[acmev1.Order]}},
	{"cluster-api", "sigs.k8s.io/cluster-api/api/core/v1beta2", []kind{
		crd.ForObject[clusterv1.Cluster], crd.ForObject[clusterv1.ClusterClass], crd.ForObject[clusterv1.Machine],
		crd.ForObject[clusterv1.MachineDeployment], crd.ForObject[clusterv1.MachineDrainRule], crd.ForObject[clusterv1.MachineHealthCheck],
		crd.ForObject[clusterv1.MachinePool], crd.ForObject[clusterv1.MachineSet],
	}},
	{"cluster-api-kubeadm", "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2", []kind{
		crd.ForObject[kubeadmv1.KubeadmControlPlane], crd.ForObject[kubeadmv1.KubeadmControlPlaneTemplate],
	}},
	{
		"gateway-api",
		"sigs.k8s.io/gateway-api/apis/v1",
		[]kind{
			crd.ForObject[gatewayv1.BackendTLSPolicy],
			crd.ForObject[gatewayv1.Gateway],
			crd.ForObject[gatewayv1.GatewayClass],
			crd.ForObject[gatewayv1.GRPCRoute],
			crd.ForObject[gatewayv1.HTTPRoute],
			crd.ForObject[gatewayv1.ListenerSet],
			crd.ForObject[gatewayv1.ReferenceGrant],
			crd.ForObject[gatewayv1.TCPRoute],
			crd.ForObject[gatewayv1.TLSRoute],
			crd.ForObject[gatewayv1.UDPRoute],
		},
	},
}
