package marker

// IsReportedOnly reports whether the marker name yields a warning instead of a keyword.
func IsReportedOnly(name string) bool {
	return getTable()[name].isUnsupported || name == "k8s:unique"
}
