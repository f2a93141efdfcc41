package manifest

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// aliasedNodeSize is what an alias is charged per node, on top of the node's text. Without
// it, aliases of empty mappings would cost nothing, although each decodes to a large struct.
const aliasedNodeSize = 128

// aliasBudget limits the size and depth of YAML documents as if their aliases were expanded.
// It visits each node once, and expands nothing.
type aliasBudget struct {
	remainingSize int
	// anchors has the completely visited anchors of the current document.
	anchors map[*yaml.Node]expansion
}

// expansion describes a node with all its aliases expanded.
type expansion struct {
	size, depth int
}

// chargeDocument subtracts the size of the aliases in one document from the budget.
func (b *aliasBudget) chargeDocument(root *yaml.Node) error {
	b.anchors = map[*yaml.Node]expansion{}
	expanded, err := b.chargeNode(root)
	if err == nil && expanded.depth > maxDocumentDepth {
		return newDepthError(root.Line)
	}
	return err
}

func (b *aliasBudget) chargeNode(node *yaml.Node) (expansion, error) {
	if node.Kind == yaml.AliasNode {
		return b.chargeAlias(node)
	}
	total := expansion{size: aliasedNodeSize + len(node.Value)}
	for _, child := range node.Content {
		expanded, err := b.chargeNode(child)
		if err != nil {
			return expansion{}, err
		}
		total.size += expanded.size
		total.depth = max(total.depth, expanded.depth)
	}
	if node.Kind != yaml.ScalarNode {
		total.depth++
	}
	if node.Anchor != "" {
		b.anchors[node] = total
	}
	return total, nil
}

func (b *aliasBudget) chargeAlias(alias *yaml.Node) (expansion, error) {
	expanded, isComplete := b.anchors[alias.Alias]
	if !isComplete {
		return expansion{}, fmt.Errorf("line %d: the alias *%s is inside its own anchor, or in another document",
			alias.Line, alias.Value)
	}
	b.remainingSize -= expanded.size
	if b.remainingSize <= 0 {
		return expansion{}, fmt.Errorf("line %d: with its aliases expanded, the input must be smaller than %d MiB",
			alias.Line, maxInputSize>>20)
	}
	return expanded, nil
}
