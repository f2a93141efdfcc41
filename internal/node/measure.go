package node

import (
	"fmt"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

const (
	// MaxNodes is the maximum number of nodes in an emitted schema. A CRD with half as
	// many already exceeds etcd's request limit.
	MaxNodes = 200_000
	// MaxNesting is the maximum depth of a schema.
	MaxNesting = 250
)

// subtreeSummary describes the tree that Emit would produce for a node.
type subtreeSummary struct {
	// nodeCount saturates at MaxNodes+1, so that it cannot overflow.
	nodeCount   int
	height      int
	hasBindings bool
}

func (s *subtreeSummary) addChild(child subtreeSummary) {
	s.nodeCount = min(s.nodeCount+child.nodeCount, MaxNodes+1)
	s.height = max(s.height, child.height+1)
	s.hasBindings = s.hasBindings || child.hasBindings
}

// Measure returns the Node.Err of the nodes that are reachable from root, each with
// its location, and reports whether the schema is within MaxNodes and MaxNesting.
// If it is not, the last error says so.
//
// Measure caches its result in the nodes, so call it once the graph is complete. It
// descends into a shared node only once: its time is linear in the size of the graph,
// even where the emitted tree would be exponentially larger.
func Measure(root *Node) (errs []*diagnostic.Error, withinLimits bool) {
	var m measurer
	summary := m.summarizeSubtree(root)
	isTooDeep := summary.height > MaxNesting
	withinLimits = !isTooDeep && summary.nodeCount <= MaxNodes
	if !withinLimits {
		m.errs = append(m.errs, NewLimitError(isTooDeep))
	}
	for _, err := range m.errs {
		if err.Type == nil {
			err.Type = root.GoType
		}
	}
	return m.errs, withinLimits
}

// NewLimitError returns the error for a schema that exceeds MaxNesting if isTooDeep
// is true, and MaxNodes otherwise.
func NewLimitError(isTooDeep bool) *diagnostic.Error {
	const fix = `a CRD repeats a type at each use, so make a field free-form with jsonschema:"schemaless", or lower MaxDepth`
	if isTooDeep {
		return diagnostic.New(fmt.Sprintf("the schema nests more than %d levels deep", MaxNesting), fix)
	}
	return diagnostic.New(fmt.Sprintf("the schema has more than %d nodes", MaxNodes), fix)
}

type measurer struct {
	// path is the path to the current node.
	path FieldPath
	errs []*diagnostic.Error
}

func (m *measurer) summarizeSubtree(n *Node) subtreeSummary {
	if n.Err != nil {
		// Each use of the node gets its own copy, with its own location.
		m.errs = append(m.errs, m.path.Annotate(new(*n.Err)))
	}
	if n.subtree.nodeCount > 0 {
		return n.subtree
	}
	summary := subtreeSummary{nodeCount: 1, height: 1}
	for i := range n.Properties {
		property := &n.Properties[i]
		if property.Bindings != nil {
			summary.hasBindings = true
		}
		summary.addChild(m.summarizeChild(Step{Property: property}, property.Node))
	}
	if n.Element.Node != nil {
		summary.addChild(m.summarizeChild(Step{}, n.Element.Node))
	}
	n.subtree = summary
	return summary
}

func (m *measurer) summarizeChild(step Step, child *Node) subtreeSummary {
	m.path = append(m.path, step)
	summary := m.summarizeSubtree(child)
	m.path = m.path[:len(m.path)-1]
	return summary
}
