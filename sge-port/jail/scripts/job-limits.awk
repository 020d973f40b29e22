# Read a shepherd's config file and print: JAIL SLOTS VMEM RSS TMPDIR.
# VMEM and RSS are bytes for all the job's slots on this node; 0 is no limit.

# In Grid Engine, k is 1000 and K is 1024. INFINITY reads as 0.
function bytes(text,    unit, power) {
	if (text !~ /^[0-9]/)
		return 0
	unit = substr(text, length(text))
	power = index("KMGT", toupper(unit))
	return text * (unit == toupper(unit) ? 1024 : 1000) ^ power
}

function job_bytes(limit,    total) {
	total = bytes(config[limit]) * (config[limit "_is_consumable_job"] == 1 ? 1 : slots)
	return total < 2 ^ 62 ? total : 0
}

{
	key = substr($0, 1, index($0, "=") - 1)
	if (!(key in config))
		config[key] = substr($0, length(key) + 2)
}

END {
	task = config["job_id"] "_" config["ja_task_id"]
	if (task !~ /^[0-9]+_[0-9]+$/ || config["tmpdir"] !~ /^\/[A-Za-z0-9_.+\/-]+$/ || config["tmpdir"] ~ /\/\.\./)
		exit 1
	slots = config["host_slots"] + 0 > 1 ? int(config["host_slots"]) : 1
	# A job in two queues of one node has two TMPDIRs, and gets a jail for each.
	queue = config["queue"]
	gsub(/[^A-Za-z0-9]/, "_", queue)
	printf "job%s_%s %d %.0f %.0f %s\n", task, queue, slots, job_bytes("h_vmem"), job_bytes("h_rss"), config["tmpdir"]
}
