// Package parity compares crdreflect with other tools on the APIs of real operators.
// It is a module of its own, so that the library requires none of them.
package parity
