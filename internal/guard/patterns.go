package guard

import "math"

// Each pattern accepts only strings that the type's decoder accepts, and is closed under
// a round trip: it also accepts what Go encodes for such a string. All are valid in RE2
// and in ECMAScript, which editors and generated clients use.
const (
	// The digit limits of all units add up to less than 1,000,000 hours, so a sum cannot
	// overflow. The last branch matches Go's encoding of such a sum. \b rejects the
	// empty string.
	durationPattern = `^[+-]?\b(0|(\d{1,5}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,12}(\.\d+)?ms)?` +
		`(\d{1,14}(\.\d+)?[uµμ]s)?(\d{1,17}ns)?|\d{6}h([0-5]?\dm)?([0-5]?\d(\.\d{1,9})?s)?)$`

	// Parsing time grows with the number of digits and with the exponent, so both are
	// limited. The last branch matches Go's encoding of values such as 1000e99. It allows
	// a larger exponent, because apimachinery v0.38 rounds to 29 digits.
	quantityPattern = `^[+-]?((\d{1,40}0{0,2}|\d{1,20}\.\d{0,20}|\.\d{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d\d?)?` +
		`|\d{0,28}(\d{0,11}[1-9]0{0,2}e1[0-5]|[1-9]0{0,2}e\d\d)\d)$`

	// There is no suffix above E, so Go encodes a multiple of 10^21, such as 1000E, without
	// its magnitude. This matches those multiples, unless they have an exponent.
	unstableQuantityPattern = `^[+-]?0*[1-9]\d*(0{21}(\.0*)?|0{30}(\.0*)?n|0{27}(\.0*)?u|0{24}(\.0*)?m|0{18}(\.0*)?k` +
		`|0{15}(\.0*)?M|0{12}(\.0*)?G|0{9}(\.0*)?T|0{6}(\.0*)?P|000(\.0*)?E)$`

	// The format date-time validates the ranges of the date and time components.
	dateAndTime      = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`
	timeZone         = `(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`
	timePattern      = dateAndTime + `(\.\d+)?` + timeZone
	microTimePattern = dateAndTime + `\.\d{6}` + timeZone
	// Kubernetes encodes times in UTC, and the zero time as null. This matches the times
	// that could then fall outside the years 0 to 9999, or become null.
	unstableTimePattern = `^((0000-01-01|0000-12-31|0001-01-01|9999-12-31)T.*[+-]|0001-01-01T00:00:00)`

	base64Pattern = `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`

	uuidPattern = `^[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}$`

	groupVersionPattern = `^[^/]*(/[^/]*)?$`

	jsonBoolPattern   = `^(true|false)$`
	jsonNumberPattern = `^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`
	jsonStringPattern = `^"([^"\\\x00-\x1f]|\\["\\/bfnrt]|` + unicodeEscape + `)*"$`
	// A surrogate is valid only in a pair.
	unicodeEscape = `\\u([\da-cA-CefEF][\da-fA-F]|[dD][0-7]|[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F])[\da-fA-F]{2}`

	octet = `(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`
	ipv4  = `(` + octet + `\.){3}` + octet
	// ipv6 follows the grammar of RFC 3986, section 3.2.2.
	hextet      = `[\da-fA-F]{1,4}`
	hextetColon = `(` + hextet + `:)`
	ipv6        = `((` + hextetColon + `{6}` +
		`|::` + hextetColon + `{5}` +
		`|(` + hextet + `)?::` + hextetColon + `{4}` +
		`|(` + hextetColon + `?` + hextet + `)?::` + hextetColon + `{3}` +
		`|(` + hextetColon + `{0,2}` + hextet + `)?::` + hextetColon + `{2}` +
		`|(` + hextetColon + `{0,3}` + hextet + `)?::` + hextetColon +
		`|(` + hextetColon + `{0,4}` + hextet + `)?::)(` + hextetColon + hextet + `|` + ipv4 + `)` +
		`|(` + hextetColon + `{0,5}` + hextet + `)?::` + hextet +
		`|(` + hextetColon + `{0,6}` + hextet + `)?::)`
	ipv6Zone = `(%.+)?`

	// Go encodes the zero value of each address type as the empty string.
	ipPattern     = `^(` + ipv4 + `|` + ipv6 + `)?$`
	addrPattern   = `^(` + ipv4 + `|` + ipv6 + ipv6Zone + `)?$`
	prefixPattern = `^(` + ipv4 + `/(3[0-2]|[12]?\d)|` + ipv6 + `/(12[0-8]|(1[01]|[1-9])?\d))?$`
)

func buildAddrPortPattern() string {
	return `^((` + ipv4 + `|\[` + ipv6 + ipv6Zone + `\]):(` + buildRangePattern(math.MaxUint16) + `))?$`
}
