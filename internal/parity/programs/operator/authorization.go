package main

import "sigs.k8s.io/controller-runtime/pkg/metrics/filters"

// kubebuilder's scaffold protects the metrics endpoint, which links much of k8s.io/apiserver.
func init() { metricsOptions.FilterProvider = filters.WithAuthenticationAndAuthorization }
