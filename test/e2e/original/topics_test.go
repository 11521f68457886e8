package original_test

// A topic is a way in which this server differs on purpose.
type topic string

const (
	invalidArgument  topic = "An invalid argument"
	looseArgument    topic = "A missing `method`, or a loosely typed argument"
	emptyArgument    topic = "An empty string as an option"
	methodCase       topic = "A standard method in lower case"
	unknownArgument  topic = "An unknown argument"
	unsafeArgument   topic = "A line break in a header, or a status over 999"
	privateProxy     topic = "A private address as `proxy`"
	otherScheme      topic = "A scheme other than http(s)"
	largeInteger     topic = "An integer beyond 2^53"
	ownWording       topic = "`error` when the server writes it"
	targetRefusal    topic = "A target's 4xx or 5xx that the API calls no error"
	targetStatusCode topic = "A failed call whose target said 400, 401 or 410"
	failedCheck      topic = "A 2xx that `validate`, `checkText` or `checkStatus` rejects"
	noAnswer         topic = "A timeout on `foura_single`"
	noSuchHost       topic = "A host that the API cannot resolve"
	noProfile        topic = "An impossible browser profile"
	noStatus         topic = "`status` when the API gives none"
	privateTarget    topic = "The API's 400 for a private target"
	disabledService  topic = "`Service disabled` with `current`"
	notAReply        topic = "A 200 from the API that is no reply, such as `{}`"
	oddField         topic = "A reply field of an unexpected type"
	storedType       topic = "The media type of a stored body"
	storedBytes      topic = "`offload_large` with `returnBuffer`"
	missingPayload   topic = "Reading a missing payload"
	readOnlyHint     topic = "`readOnlyHint`"
)

func code(about topic, theirs, ours string) difference {
	return difference{about, "code", quoted(theirs), quoted(ours)}
}

func quoted(text string) string {
	if text == absent {
		return absent
	}
	return `"` + text + `"`
}

func nowFails(about topic) difference    { return difference{about, "isError", "false", "true"} }
func nowSucceeds(about topic) difference { return difference{about, "isError", "true", "false"} }

var reworded = difference{ownWording, "error", prose, prose}
