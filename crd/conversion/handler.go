package conversion

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"k8s.io/klog/v2"
)

// MaxRequestSize is the size in bytes of the largest ConversionReview that [Converter.ServeHTTP] accepts.
const MaxRequestSize = 256 << 20

const (
	reviewAPIVersion = "apiextensions.k8s.io/v1"
	// maxRetainedSize limits the buffers that are pooled, and what a Content-Length header alone can allocate.
	maxRetainedSize = 8 << 20
)

// reviewBuffers hold one request and its response.
type reviewBuffers struct {
	request  bytes.Buffer
	arena    arena
	response []byte
}

var reviewBufferPool = sync.Pool{New: func() any { return &reviewBuffers{} }}

// ServeHTTP answers a ConversionReview of apiextensions.k8s.io/v1. The data of a stored object never fails
// the review: values that had to be discarded are logged with the logger of the request's context.
func (c *Converter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, fmt.Sprintf("method is %s, expected POST", r.Method), http.StatusMethodNotAllowed)
		return
	}
	buffers := reviewBufferPool.Get().(*reviewBuffers)
	defer buffers.returnToPool()
	request, err := c.readRequest(w, r, buffers)
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		http.Error(w, fmt.Sprintf("the ConversionReview exceeds %d bytes", MaxRequestSize), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, "invalid ConversionReview: "+err.Error(), http.StatusBadRequest)
		return
	}
	buffers.response = c.appendResponse(slices.Grow(buffers.response[:0], buffers.request.Len()), request, r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(buffers.response)))
	_, _ = w.Write(buffers.response) // The API server reports a broken connection.
}

func (b *reviewBuffers) returnToPool() {
	if b.request.Cap() <= maxRetainedSize && cap(b.response) <= maxRetainedSize {
		b.request.Reset()
		b.arena.reuseChunks()
		reviewBufferPool.Put(b)
	}
}

// readRequest returns the request field of the review, which aliases buffers.
func (c *Converter) readRequest(w http.ResponseWriter, r *http.Request, buffers *reviewBuffers) (*value, error) {
	if r.ContentLength > MaxRequestSize {
		return nil, &http.MaxBytesError{Limit: MaxRequestSize}
	}
	buffers.request.Grow(int(min(max(r.ContentLength, 0), maxRetainedSize)) + bytes.MinRead)
	if _, err := buffers.request.ReadFrom(http.MaxBytesReader(w, r.Body, MaxRequestSize)); err != nil {
		return nil, err
	}
	review, err := parseJSON(buffers.request.Bytes(), c.reviewShape, &buffers.arena)
	if err != nil {
		return nil, err
	}
	if apiVersion := review.getMember("apiVersion").getString(); string(apiVersion) != reviewAPIVersion {
		return nil, fmt.Errorf("apiVersion is %.100q, expected %q; set conversionReviewVersions to [v1]", apiVersion, reviewAPIVersion)
	}
	request := review.getMember("request")
	if !request.isObject() {
		return nil, errors.New("the field request is missing")
	}
	return request, nil
}

func (c *Converter) appendResponse(output []byte, request *value, r *http.Request) []byte {
	output = append(output, `{"apiVersion":"`+reviewAPIVersion+`","kind":"ConversionReview","response":{"uid":`...)
	output = appendQuoted(output, request.getMember("uid").getString())
	success, err := c.appendConvertedObjects(append(output, `,"convertedObjects":[`...), request, r)
	if err != nil {
		klog.FromContext(r.Context()).Error(err, "Conversion failed", "kind", c.kind)
		output = appendQuoted(append(output, `,"result":{"status":"Failure","message":`...), err.Error())
		return append(output, "}}}"...)
	}
	return append(success, `],"result":{"status":"Success"}}}`...)
}

func (c *Converter) appendConvertedObjects(output []byte, request *value, r *http.Request) ([]byte, error) {
	targetVersion, err := c.resolveVersion(string(request.getMember("desiredAPIVersion").getString()))
	if err != nil {
		return nil, fmt.Errorf("request.desiredAPIVersion: %w", err)
	}
	logger := klog.FromContext(r.Context())
	for i, object := range request.getMember("objects").listMembers() {
		converted, warnings, err := c.convertValue(object.value, targetVersion, inferOrigin(object.value.getMember("metadata")))
		if err != nil {
			return nil, fmt.Errorf("request.objects[%d]: %w", i, err)
		}
		logWarnings(logger, object.value, warnings)
		// Server-side apply sends objects without metadata, but the API server rejects such a result.
		if !converted.getMember("metadata").isObject() {
			converted = converted.replaceMember("metadata", newValue(emptyObject))
		}
		if i > 0 {
			output = append(output, ',')
		}
		output = converted.appendText(output)
	}
	return output, nil
}
