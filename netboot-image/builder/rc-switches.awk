# A script is listed only if it names one rcvar, never sets that variable
# itself, and calls run_rc_command once outside any function.

function value(line) {
	sub(/^[a-z]*=/, "", line)
	gsub(/["']/, "", line)
	sub(/\$\{name\}/, name, line)
	return line
}

function report() {
	if (switches == 1 && runs == 1 && name ~ /^[A-Za-z0-9_-]+$/ &&
	    rcvar ~ /^[A-Za-z0-9_]+$/ && index(text, rcvar "=") == 0 && index(text, rcvar ":=") == 0)
		print "/" script, name, rcvar
}

FNR == 1 {
	report()
	script = FILENAME
	name = rcvar = text = ""
	switches = runs = 0
}
/^[ \t]*#/ { next }
/^name=/ { name = value($0) }
/^[ \t]*rcvar=/ { switches++; rcvar = value($0) }
/^run_rc_command/ { runs++ }
{ text = text "\n" $0 }
END { report() }
