package kubeversion

import (
	"iter"
	"slices"

	exprpb "google.golang.org/genproto/googleapis/api/expr/v1alpha1"
	"k8s.io/apiserver/pkg/cel/environment"
)

// This file reads rules as protocol buffers and imports nothing of cel-go, whose module
// path differs between the supported releases of k8s.io/apiserver.

// GetCELEnvironment returns the environments in which v compiles CEL rules. They have
// some functions that v lacks; see [Version.FindMissingFunction].
func (v Version) GetCELEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(v.getCompatibilityVersion())
}

// optionalListFunctions came with an update of cel-go. The server does not version them.
var optionalListFunctions = []string{"first", "last", "unwrapOpt", "unwrap"}

// FindMissingFunction returns a function in expression that the environment of v declares
// and a server of that release does not, or "".
func (v Version) FindMissingFunction(expression string) string {
	if v >= OptionalListFunctions {
		return ""
	}
	for path := range IterateExpressions(ParseCEL(expression)) {
		if name := path[len(path)-1].GetCallExpr().GetFunction(); slices.Contains(optionalListFunctions, name) {
			return name
		}
	}
	return ""
}

// ParseCEL returns the syntax tree of expression with its macros expanded, or nil if it does not parse.
func ParseCEL(expression string) *exprpb.Expr {
	parsed, issues := GetLinked().GetCELEnvironment().StoredExpressionsEnv().Parse(expression)
	if issues.Err() != nil {
		return nil
	}
	return parsed.Expr() //nolint:staticcheck // Its replacement returns a type of cel-go.
}

// IterateExpressions yields the path from root to each expression in it, root included. A
// path is valid until the next one.
func IterateExpressions(root *exprpb.Expr) iter.Seq[[]*exprpb.Expr] {
	return func(yield func([]*exprpb.Expr) bool) { visitExpression(nil, root, yield) }
}

func visitExpression(path []*exprpb.Expr, expr *exprpb.Expr, yield func([]*exprpb.Expr) bool) bool {
	if expr == nil {
		return true
	}
	path = append(path, expr)
	return yield(path) && !slices.ContainsFunc(listOperands(expr), func(operand *exprpb.Expr) bool {
		return !visitExpression(path, operand, yield)
	})
}

// listOperands has a nil for each operand that the kind of expr lacks.
func listOperands(expr *exprpb.Expr) []*exprpb.Expr {
	loop := expr.GetComprehensionExpr()
	operands := []*exprpb.Expr{
		expr.GetSelectExpr().GetOperand(), expr.GetCallExpr().GetTarget(),
		loop.GetIterRange(), loop.GetAccuInit(), loop.GetLoopCondition(), loop.GetLoopStep(), loop.GetResult(),
	}
	for _, entry := range expr.GetStructExpr().GetEntries() {
		operands = append(operands, entry.GetMapKey(), entry.GetValue())
	}
	return slices.Concat(operands, expr.GetCallExpr().GetArgs(), expr.GetListExpr().GetElements())
}
