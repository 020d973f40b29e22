# Divide a disk among a layout's partitions.
#
# Variables: available, the MiB to divide; partitions, as in diskprep_partitions.
# Prints the partitions' MiB on one line, or nothing if the layout does not fit.
function bounded(i, mib) {
	if (most[i] > 0 && mib > most[i])
		mib = most[i]
	return mib < least[i] ? least[i] : mib
}

BEGIN {
	count = split(partitions, partition, " ")
	left = available
	for (i = 1; i <= count; i++) {
		split(partition[i], field, ":")
		least[i] = field[3] + 0
		most[i] = field[4] + 0
		if (field[2] == "rest")
			rest = i
		else
			left -= size[i] = bounded(i, int(available * field[2] / 100))
	}
	if (rest)
		left -= size[rest] = bounded(rest, left)
	for (i = 1; i <= count && left >= 0; i++)
		printf "%.0f%s", size[i], (i < count ? " " : "\n")
}
