// Package dump implements a command that writes CRDs as YAML, JSON, Helm templates, OpenAPI
// or JSON Schema. In CI it checks that the written files are up to date, that a change is
// compatible, and that manifests are valid.
//
// The command is best a subcommand of the operator, which then needs no second binary:
//
//	func main() {
//		dump.RunSubcommand("crds", func(set *dump.Set) {
//			set.Add(crd.For[WidgetSpec, WidgetStatus](gvk, crd.Options{}))
//		})
//		// Start the operator.
//	}
//
// A separate program calls [Set.Main] instead. Pass -h to list the flags.
package dump

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Set collects CRDs and the errors from generating them. The zero value is an empty
// set. A Set is safe for concurrent use.
type Set struct {
	mu     sync.Mutex
	defs   []*apiextensionsv1.CustomResourceDefinition
	errs   []error
	losses []crd.Loss
}

// RunSubcommand runs the command and exits if the program's first argument is name, as in
// "operator crds -out config/crd". Otherwise it returns without calling addCRDs. Call it at
// the start of main, before the program parses its own flags.
func RunSubcommand(name string, addCRDs func(*Set)) {
	if len(os.Args) < 2 || os.Args[1] != name {
		return
	}
	var set Set
	addCRDs(&set)
	os.Exit(set.runNamedCommand(filepath.Base(os.Args[0])+" "+name, os.Args[2:], os.Stdout, os.Stderr))
}

// Add records the results of crd.For, crd.ForObject or crd.Merge: err if it is not nil,
// and otherwise def.
func (s *Set) Add(def *apiextensionsv1.CustomResourceDefinition, err error) {
	s.AddAll([]*apiextensionsv1.CustomResourceDefinition{def}, err)
}

// AddAll is [Set.Add] for a function that returns several CRDs, such as crd.Read.
func (s *Set) AddAll(defs []*apiextensionsv1.CustomResourceDefinition, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.errs = append(s.errs, err)
		return
	}
	s.defs = append(s.defs, defs...)
}

// AllowLoss declares intended Destructive changes, which -compat then accepts and -release
// records. Pass the same entries as in install.Options.AllowLoss.
func (s *Set) AllowLoss(losses ...crd.Loss) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.losses = append(s.losses, losses...)
}

// Main calls [Set.Run] with the command-line arguments, and exits with its exit code.
func (s *Set) Main() {
	os.Exit(s.Run(os.Args[1:], os.Stdout, os.Stderr))
}

// Run executes the command with the flags in args, and returns the exit code: 0 for
// success, 1 for an error or a failed check, and 2 for invalid flags. If any CRD has
// an error, Run prints all errors to stderr and writes no output.
func (s *Set) Run(args []string, stdout, stderr io.Writer) int {
	return s.runNamedCommand(filepath.Base(os.Args[0]), args, stdout, stderr)
}

func (s *Set) runNamedCommand(commandName string, args []string, stdout, stderr io.Writer) int {
	opts, err := parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		printUsage(commandName, stdout)
		return exitSuccess
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
		printUsage(commandName, stderr)
		return exitUsage
	}
	s.mu.Lock()
	c := command{options: opts, defs: slices.Clone(s.defs), losses: slices.Clone(s.losses), stdout: stdout, stderr: stderr}
	generationErr := errors.Join(s.errs...)
	s.mu.Unlock()

	err = errors.Join(generationErr, c.addInputCRDs())
	if err == nil {
		err = c.runActions()
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
		return exitFailure
	}
	return exitSuccess
}

// command is one run of a Set.
type command struct {
	options
	defs           []*apiextensionsv1.CustomResourceDefinition
	losses         []crd.Loss
	stdout, stderr io.Writer
}

// addInputCRDs implements -from, and then checks all CRDs as a set.
func (c *command) addInputCRDs() error {
	var errs []error
	for _, path := range c.inputPaths {
		inputs, err := readCRDs(path, c.stderr)
		errs = append(errs, err, validateCRDs(inputs))
		c.defs = append(c.defs, listCRDs(inputs)...)
	}
	return errors.Join(append(errs, manifest.CheckCRDs(c.defs))...)
}

// runActions does everything that the flags select. A failed check does not stop the others.
func (c *command) runActions() error {
	if len(c.defs) == 0 {
		return errors.New("there is no CRD; call Set.Add, or pass a file with -from")
	}
	var errs []error
	if c.baselinePath != "" {
		errs = append(errs, c.checkCompatibility())
	}
	if len(c.objectPaths) > 0 {
		errs = append(errs, c.validateObjects())
	}
	if c.rendersFiles() {
		errs = append(errs, c.writeOrCheckFiles())
	}
	return errors.Join(errs...)
}

func (c *command) writeOrCheckFiles() error {
	files, err := c.renderFiles()
	switch {
	case err != nil:
		return err
	case c.checkOnly:
		return c.checkDirectory(files)
	case c.outputDirectory != "":
		return c.writeDirectory(files)
	}
	for _, file := range files {
		if _, err := c.stdout.Write(file.content); err != nil {
			return err
		}
	}
	return nil
}
