# Turn a listing into a printf(1) format that prints its bytes. Lines are:
#
#	fa 31 c0	bytes, then perhaps a # comment
#	at 1be		zeros up to that offset
#	ascii TEXT	the text, a byte a letter
#	utf16 TEXT	the text, two bytes a letter
function hex(digits,    i, value) {
	for (i = 1; i <= length(digits); i++)
		value = value * 16 + index("0123456789abcdef", substr(digits, i, 1)) - 1
	return value
}

function emit(byte) {
	printf "\\%03o", byte
	offset++
}

BEGIN {
	for (i = 32; i < 127; i++)
		code[sprintf("%c", i)] = i
}

$1 == "at" {
	while (offset < hex($2))
		emit(0)
	next
}

$1 == "ascii" || $1 == "utf16" {
	for (i = 7; i <= length($0); i++) {
		emit(code[substr($0, i, 1)])
		if ($1 == "utf16")
			emit(0)
	}
	next
}

{
	for (i = 1; i <= NF && $i != "#"; i++)
		emit(hex($i))
}
