# Writes a node's files from its subnet's table of rendered templates, under root.
# In the table, "@ADDRESS PATH" starts a file, "+TEXT" is a line, and "=TEXT" a last line with no end.

/^@/ {
	if (file != "") close(file)
	file = ""
	if ($1 == "@" address) {
		file = root "/" substr($0, length(address) + 3)
		printf "" >file
	}
	next
}
file != "" { printf "%s%s", substr($0, 2), (/^\+/ ? "\n" : "") >file }
