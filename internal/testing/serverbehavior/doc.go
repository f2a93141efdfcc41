// Package serverbehavior has tests of the API server's behaviour on which the design
// rests. If one fails on a new server, a guard or a wait may have to change.
package serverbehavior
