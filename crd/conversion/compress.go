package conversion

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
)

// maxCompressionRatio keeps the memory for a review linear in its size. An annotation of 256 KiB can still
// hold 4 MiB, which is more than the API server accepts in a request.
const maxCompressionRatio = 16

// compressText returns the compressed form of an annotation's text, which begins with header.
func compressText(header, text []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(text) // Writing to a bytes.Buffer cannot fail.
	_ = writer.Close()
	output := fmt.Appendf(header, `,"gzip":"%s"}`, base64.StdEncoding.EncodeToString(compressed.Bytes()))
	paddingSize := max(len(text)/maxCompressionRatio+1-len(output), 0)
	return append(output, bytes.Repeat([]byte(" "), paddingSize)...)
}

// decompressText returns the text in an annotation of annotationSize bytes.
func decompressText(compressed []byte, annotationSize int) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	maxSize := annotationSize * maxCompressionRatio
	text, err := io.ReadAll(io.LimitReader(reader, int64(maxSize)+1))
	if len(text) > maxSize {
		return nil, fmt.Errorf("it decompresses to more than %d times its size", maxCompressionRatio)
	}
	return text, err
}
