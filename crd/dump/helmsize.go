package dump

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
)

// warnAboutReleaseSize warns if the templates alone exceed the Secret in which Helm stores a release.
func warnAboutReleaseSize(warnings io.Writer, templates []outputFile) error {
	size, err := estimateReleaseSize(templates)
	if size > corev1.MaxSecretSize {
		fmt.Fprintf(warnings, "warning: the templates take about %d bytes in a Helm release, which exceeds the %d-byte limit of its Secret; "+
			"set schema.Options.MaxImportedDescriptionLength, or divide the CRDs among several releases\n", size, corev1.MaxSecretSize)
	}
	return err
}

// estimateReleaseSize encodes the templates as Helm encodes a release: as JSON, compressed, in base64.
// The JSON has each template twice, in base64 and rendered, which changes only a few lines.
func estimateReleaseSize(templates []outputFile) (int, error) {
	var release struct {
		Templates [][]byte
		Manifests []string
	}
	for _, template := range templates {
		release.Templates = append(release.Templates, template.content)
		release.Manifests = append(release.Manifests, string(template.content))
	}
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(json.NewEncoder(writer).Encode(release), writer.Close()); err != nil {
		return 0, err
	}
	return base64.StdEncoding.EncodedLen(compressed.Len()), nil
}
