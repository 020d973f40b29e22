package accounting

// Values of a record's Failed, from execution_states.h.
const (
	LastFailureBeforeJob = 11
	RerunByExit99        = 25
	CannotOpenOutput     = 26
	NoShell              = 27
	NoDirectory          = 28
	ErrorByExit100       = 30
	LimitEnforced        = 37
	EndedBySignal        = 100
)

// Succeeded says that it ended with exit status 0.
func (r Record) Succeeded() bool { return r.Failed == 0 && r.ExitStatus == 0 }

// FailedToStart says that the node lacked the job's directory, its shell or a place for its output, which leaves the job in error.
func (r Record) FailedToStart() bool {
	return r.Failed == CannotOpenOutput || r.Failed == NoShell || r.Failed == NoDirectory
}

// FailedByItself says that it exited with an error or crashed, and was not killed as by qdel or at a limit.
func (r Record) FailedByItself() bool {
	const killed = 128 + 9
	return r.ExitStatus != 0 && r.ExitStatus != killed && (r.Failed == 0 || r.Failed == ErrorByExit100 || r.Failed == EndedBySignal)
}
