package sge

import _ "embed"

//go:embed note-submission.sh
var noteSubmission string
