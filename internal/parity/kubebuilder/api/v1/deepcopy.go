package v1

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd/object"
)

// These methods replace zz_generated.deepcopy.go, as docs/migrating.md shows.

// DeepCopy returns a deep copy of c.
func (c *CronJob) DeepCopy() *CronJob { return object.DeepCopy(c) }

// DeepCopyObject implements runtime.Object.
func (c *CronJob) DeepCopyObject() runtime.Object { return c.DeepCopy() }

// DeepCopy returns a deep copy of l.
func (l *CronJobList) DeepCopy() *CronJobList { return object.DeepCopy(l) }

// DeepCopyObject implements runtime.Object.
func (l *CronJobList) DeepCopyObject() runtime.Object { return l.DeepCopy() }
