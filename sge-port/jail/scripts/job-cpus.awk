# Print the list of CPUs for a job: a CPU a slot, the least used first.
#
# Variables: slots; count, the node's CPUs; threads, its CPUs a core; and
# taken, the other jobs' lists joined by commas.
BEGIN {
	for (i = split(taken, list, ","); i > 0; i--)
		if (list[i] != "")
			jobs[list[i]]++
	for (given = 0; given < slots && given < count; given++) {
		best = -1
		# A core's threads are numbered together. Idle cores go before second threads.
		for (thread = 0; thread < threads; thread++)
			for (cpu = thread; cpu < count; cpu += threads)
				if (!(cpu in chosen) && (best < 0 || jobs[cpu] + 0 < jobs[best] + 0))
					best = cpu
		chosen[best]
		printf "%s%d", (given ? "," : ""), best
	}
	print ""
}
