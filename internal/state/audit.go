package state

// Audit holds the downloaded VuXML. Nagios owns it where it runs the audit, so that it can refresh the copy.
func (l Layout) Audit(parts ...string) string { return join(l.Dir, "audit", parts) }
