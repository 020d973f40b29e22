package labtest

// WithoutMunge gives a script that runs a command against a private copy of the cell that is set to send a bare claim.
func WithoutMunge(cell, command string) string {
	return `root=$(mktemp -d); mkdir -p $root/default/common; cp ` + cell + `/act_qmaster $root/default/common
sed 's/^security_mode.*/security_mode none/' ` + cell + `/bootstrap >$root/default/common/bootstrap
SGE_ROOT=$root ` + command
}
