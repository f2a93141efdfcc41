package dump

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// The flags that only some formats take.
const (
	asServedFlag = "as-served"
	releaseFlag  = "release"
)

// options holds the parsed flags.
type options struct {
	outputDirectory string   // -out
	format          format   // -format
	inputPaths      []string // -from
	release         string   // -release
	asServed        bool     // -as-served
	checkOnly       bool     // -check
	baselinePath    string   // -compat
	allowBreaking   bool     // -allow-breaking
	objectPaths     []string // -validate
}

// newFlagSet returns a flag set that stores its values in opts.
func newFlagSet(opts *options, output io.Writer) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(output)
	flags.StringVar(&opts.outputDirectory, "out", "",
		"write files to this `directory` instead of standard output")
	flags.StringVar(&opts.format.name, "format", formats[0].name,
		"output `format`: one of "+strings.Join(listFormatNames(""), ", "))
	flags.Func("from", "add the CRDs at this `path`, a YAML or JSON file or a directory; may be repeated",
		appendPathTo(&opts.inputPaths))
	flags.Func(releaseFlag, "annotate the CRDs as install.Apply does for this semantic `version`",
		func(release string) error {
			if release == "" {
				return errors.New("the version is empty")
			}
			opts.release = release
			_, err := upgrade.NewPlanner(upgrade.Options{Release: release})
			return err
		})
	flags.BoolVar(&opts.asServed, asServedFlag, false,
		"write OpenAPI schemas as a cluster serves them, instead of adapting them for client generators")
	flags.BoolVar(&opts.checkOnly, "check", false,
		"write nothing; print a diff and fail if the -out directory is out of date")
	flags.Func("compat", "write nothing; list the changes since the CRDs at this `path`, and fail unless each is Safe or a declared loss",
		func(path string) error {
			opts.baselinePath = path
			return checkPathFlag(path)
		})
	flags.BoolVar(&opts.allowBreaking, "allow-breaking", false,
		"with -compat, accept Breaking changes; an undeclared Destructive change still fails")
	flags.Func("validate", "write nothing; validate the objects at this `path` against the CRDs; may be repeated",
		appendPathTo(&opts.objectPaths))
	return flags
}

func appendPathTo(paths *[]string) func(string) error {
	return func(path string) error {
		*paths = append(*paths, path)
		return checkPathFlag(path)
	}
}

// checkPathFlag keeps an unset shell variable from turning a check off.
func checkPathFlag(path string) error {
	if path == "" {
		return errors.New("the path is empty")
	}
	return nil
}

// parseFlags parses and validates args. For -h it returns flag.ErrHelp.
func parseFlags(args []string) (options, error) {
	var opts options
	flags := newFlagSet(&opts, io.Discard)
	if err := flags.Parse(args); err != nil {
		return options{}, err
	}
	if flags.NArg() > 0 {
		return options{}, fmt.Errorf("unexpected argument %q; pass each file with its own -from or -validate, or pass a directory",
			flags.Arg(0))
	}
	index := slices.IndexFunc(formats, func(candidate format) bool { return candidate.name == opts.format.name })
	if index < 0 {
		return options{}, fmt.Errorf("-format must be one of %s, got %q", strings.Join(listFormatNames(""), ", "), opts.format.name)
	}
	opts.format = formats[index]
	return opts, validateOptions(opts)
}

func validateOptions(opts options) error {
	switch {
	case opts.checkOnly && opts.outputDirectory == "":
		return errors.New("-check requires -out, the directory to check")
	case opts.allowBreaking && opts.baselinePath == "":
		return errors.New("-allow-breaking requires -compat, the path of the previous release")
	case !opts.rendersFiles() && opts.outputDirectory != "":
		return fmt.Errorf("-compat and -validate write nothing, so -out %q would be ignored; remove -out, or add -check",
			opts.outputDirectory)
	case opts.asServed && !slices.Contains(opts.format.flagNames, asServedFlag):
		return newFormatError(asServedFlag, opts.format)
	case opts.release != "" && !slices.Contains(opts.format.flagNames, releaseFlag):
		return newFormatError(releaseFlag, opts.format)
	}
	return nil
}

func newFormatError(flagName string, actual format) error {
	return fmt.Errorf("-%s requires -format %s, got %q", flagName, strings.Join(listFormatNames(flagName), " or "), actual.name)
}

// rendersFiles reports whether the command needs the output, to write it or to check it.
func (o options) rendersFiles() bool {
	return o.checkOnly || o.baselinePath == "" && len(o.objectPaths) == 0
}

func printUsage(commandName string, output io.Writer) {
	fmt.Fprintf(output, "Usage: %s [flags]\n\n", commandName)
	fmt.Fprint(output, "Writes CustomResourceDefinitions, by default as YAML to standard output.\n\n")
	newFlagSet(&options{}, output).PrintDefaults()
}
