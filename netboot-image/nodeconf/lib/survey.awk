# Reads the lines of a survey (see files.sh) into arrays, by the variable "table" and the path.
# Paths that start with the variable "staging" go into the table "staged".

# after(COUNT) gives the line without its first fields.
function after(count,    rest) {
	rest = $0
	while (count-- > 0) rest = substr(rest, index(rest, " ") + 1)
	return rest
}

function readSurvey(    path, into) {
	path = after(length($1) == 64 ? 2 : 3)
	into = table
	if (index(path, staging) == 1) {
		path = substr(path, length(staging) + 1)
		into = "staged"
	}
	if (length($1) == 64) {
		digest[into, path] = $1
		return
	}
	type[into, path] = substr($1, 1, 1); mode[into, path] = $2 + 0; owner[into, path] = $3
	listed[into, ++count[into]] = path
}

function sameText(one, other, path) {
	return type[one, path] == type[other, path] && digest[one, path] "" == digest[other, path] ""
}

function same(one, other, path) {
	return sameText(one, other, path) && mode[one, path] == mode[other, path] && owner[one, path] == owner[other, path]
}
