# Reads the lines of a survey (see files.sh) into arrays, by the variable "table" and the path.

# after(COUNT) gives the line without its first fields.
function after(count,    rest) {
	rest = $0
	while (count-- > 0) rest = substr(rest, index(rest, " ") + 1)
	return rest
}

function readSurvey(    path) {
	if (length($1) == 64) {
		digest[table, after(2)] = $1
		return
	}
	path = after(3)
	type[table, path] = substr($1, 1, 1); mode[table, path] = $2 + 0; owner[table, path] = $3
	listed[table, ++count[table]] = path
}

function sameText(one, other, path) {
	return type[one, path] == type[other, path] && digest[one, path] "" == digest[other, path] ""
}

function same(one, other, path) {
	return sameText(one, other, path) && mode[one, path] == mode[other, path] && owner[one, path] == owner[other, path]
}
