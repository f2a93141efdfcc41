package crd

// Loss declares an intended Destructive change, for install.Options.AllowLoss and for a dump
// script. It needs a Path, a Version, Webhook or UnknownFields.
//
// A Loss is spent once a release that declares it has written the CRD, which includes a fresh
// install. It can therefore stay in the program, for clusters that have not upgraded yet, without
// covering a later accident.
type Loss struct {
	// CRD is a name such as widgets.example.com. Empty means every CRD of the call.
	CRD string
	// Path, such as spec.ports[*].name, covers that field and all inside it, in
	// Version or, if that is empty, in every version.
	Path string
	// Version with no Path covers the changes to that version as a whole: its
	// removal, the addition or removal of its status subresource, storage moving away from it,
	// and serving it with no webhook although it lacks a stored field.
	Version string
	// Webhook covers the removal of the conversion webhook.
	Webhook bool
	// UnknownFields covers turning off spec.preserveUnknownFields, which a CRD from
	// the time of v1beta1 may have. What the schema lacks is then pruned.
	UnknownFields bool
	// Revision declares a further loss at the same location: raise it, and the entry is unspent again.
	Revision int
}
