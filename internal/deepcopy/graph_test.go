package deepcopy

import (
	"container/list"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// generatedNode has a method like a generated one, which never returns on a cycle.
type generatedNode struct {
	Next  *generatedNode
	Count copyCounter
}

func (n *generatedNode) DeepCopyInto(out *generatedNode) {
	n.Count.DeepCopyInto(&out.Count)
	if n.Next != nil {
		out.Next = &generatedNode{}
		n.Next.DeepCopyInto(out.Next)
	}
}

// sharingHandle has a method that shares its client on purpose.
type sharingHandle struct{ client any }

func (h *sharingHandle) DeepCopyInto(out *sharingHandle) { *out = *h }

func TestCopyInto_KeepsShapeOfRandomGraphs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		nodes := make([]*tree, 1+random.IntN(8))
		for i := range nodes {
			nodes[i] = &tree{}
		}
		pickNode := func() *tree { return nodes[random.IntN(len(nodes))] }
		for _, node := range nodes {
			*node = tree{Next: pickNode(), ByName: map[string]*tree{"a": pickNode()}, Children: []tree{{Next: pickNode()}}}
		}
		copies := map[*tree]*tree{}
		var compareNodes func(in, out *tree)
		compareNodes = func(in, out *tree) {
			if in == out || copies[in] != nil && copies[in] != out {
				t.Fatal("expected exactly one copy of each node")
			}
			if copies[in] == nil {
				copies[in] = out
				compareNodes(in.Next, out.Next)
				compareNodes(in.ByName["a"], out.ByName["a"])
				compareNodes(in.Children[0].Next, out.Children[0].Next)
			}
		}
		compareNodes(nodes[0], copyValue(nodes[0]))
	}
}

func TestCopyInto_KeepsCyclesOfMapsAndSlices(t *testing.T) {
	items := make([]any, 1)
	items[0] = items
	in := map[string]any{"items": items}
	in["self"] = in

	out := *copyValue(&in)
	out["added"] = true
	assert.Equal(t, len(out["self"].(map[string]any)), 3)
	assert.Equal(t, len(in), 2)
	copiedItems := out["items"].([]any)
	assert.Equal(t, &copiedItems[0] == &copiedItems[0].([]any)[0], true)
	assert.Equal(t, &copiedItems[0] == &items[0], false)
}

func TestCopyInto_BypassesOnlyMethodsThatReachCycle(t *testing.T) {
	in := &struct{ Ring, Chain *generatedNode }{Ring: &generatedNode{}, Chain: &generatedNode{Next: &generatedNode{}}}
	in.Ring.Next = &generatedNode{Next: in.Ring}
	out := copyValue(in)
	assert.Equal(t, out.Ring.Next.Next == out.Ring && out.Ring != in.Ring, true)
	assert.Equal(t, out.Ring.Count, 1)
	assert.Equal(t, out.Chain, &generatedNode{Count: 1, Next: &generatedNode{Count: 1}})
}

func TestCopyInto_CallsMethodOfOpaqueTypeWithCycle(t *testing.T) {
	client := &tree{}
	client.Next = client
	out := copyValue(&struct{ Handle sharingHandle }{sharingHandle{client: client}})
	assert.Equal(t, out.Handle.client == client, true)
}

func TestCopyInto_KeepsPointersToFields(t *testing.T) {
	in := &struct {
		Text  strings.Builder
		Items list.List
	}{}
	in.Text.WriteString("a")
	in.Items.PushBack(1)
	out := copyValue(in)
	out.Text.WriteString("b")
	out.Items.Remove(out.Items.Front())
	assert.Equal(t, fmt.Sprintln(in.Text.String(), in.Items.Len(), out.Text.String(), out.Items.Len()), "a 1 ab 0\n")
}

func TestCopyInto_CopiesDeepValueWithNoCycle(t *testing.T) {
	in := &tree{}
	for range 2 * maxTreeDepth {
		in = &tree{Next: in}
	}
	out := copyValue(in)
	assert.Equal(t, reflect.DeepEqual(in, out), true)
	assert.Equal(t, sharesMemory(in, out), false)
}

func TestCopyInto_KeepsIdentityOfErrorsAndTypes(t *testing.T) {
	type holder struct {
		Err    error
		Values []any
		Self   *holder
	}
	for _, isCyclic := range []bool{false, true} {
		in := &holder{Err: fmt.Errorf("read: %w", io.EOF), Values: []any{io.EOF, reflect.TypeFor[int]()}}
		if isCyclic {
			in.Self = in
		}
		out := copyValue(in)
		assert.Equal(t, errors.Is(out.Err, io.EOF), true)
		assert.Equal(t, out.Values[0] == in.Values[0] && out.Values[1] == in.Values[1], true)
	}
}
