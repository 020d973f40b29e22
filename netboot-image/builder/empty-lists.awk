# Puts the command : into each empty function or branch of a shell script, and keeps its line numbers.

/^[ \t]*(#|$)/ { print; next }

{
	if (opened && $0 ~ /^[ \t]*([})]|(fi|else|elif|done)([ \t;]|$))/)
		$0 = ": ; " $0
	if ($0 ~ /^[ \t]*[A-Za-z_][A-Za-z0-9_]*[ \t]*\([ \t]*\)[ \t]*(\{[ \t]*\}|\([ \t]*\))[ \t]*$/)
		sub(/[})][ \t]*$/, " : ; &")
	opened = $0 ~ /(^[ \t]*[{(]|\)[ \t]*[{(]|(^|[ \t;])(then|else|do))([ \t]+#.*)?[ \t]*$/
	print
}
