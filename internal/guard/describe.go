package guard

import "sync"

// StringFormat describes the strings that a guard pattern accepts.
type StringFormat struct {
	// Name is a noun for readers of a CRD, such as "duration".
	Name string
	// Example is a typical value.
	Example string
}

var getStringFormats = sync.OnceValue(func() map[string]StringFormat {
	const quotedNumber = "number in a string"
	formats := map[string]StringFormat{
		durationPattern:              {"duration", "30s"},
		quantityPattern:              {"quantity", "1Gi"},
		controllerGenQuantityPattern: {"quantity", "1Gi"},
		timePattern:                  {"timestamp", "2030-01-01T00:00:00Z"},
		microTimePattern:             {"timestamp with microseconds", "2030-01-01T00:00:00.000000Z"},
		base64Pattern:                {"base64 string", "ZXhhbXBsZQ=="},
		uuidPattern:                  {"UUID", "00000000-0000-4000-8000-000000000000"},
		groupVersionPattern:          {"group/version", "apps/v1"},
		ipPattern:                    {"IP address", "192.0.2.1"},
		addrPattern:                  {"IP address", "192.0.2.1"},
		prefixPattern:                {"CIDR", "192.0.2.0/24"},
		buildAddrPortPattern():       {"IP address and port", "192.0.2.1:80"},
		jsonBoolPattern:              {"boolean in a string", "true"},
		jsonStringPattern:            {"JSON string in a string", `"example"`},
		jsonNumberPattern:            {quotedNumber, "1"},
		buildFloatPattern(32):        {quotedNumber, "1"},
		buildFloatPattern(64):        {quotedNumber, "1"},
	}
	for _, bits := range []int{8, 16, 32, 64} {
		formats[buildIntegerPattern(true, bits)] = StringFormat{"integer in a string", "1"}
		formats[buildIntegerPattern(false, bits)] = StringFormat{"non-negative integer in a string", "1"}
	}
	return formats
})

// FindStringFormat reports whether pattern is a guard, and describes it.
func FindStringFormat(pattern string) (StringFormat, bool) {
	format, isGuard := getStringFormats()[pattern]
	return format, isGuard
}

// IsUnstableTimePattern reports whether pattern is the one that the schema of a time has under "not".
func IsUnstableTimePattern(pattern string) bool { return pattern == unstableTimePattern }
