# shellcheck shell=sh disable=SC2154
# Sourced by `configure`: notes what the head expects of this node, for the health probe.

# health_value FILE prints this node's value in a table of the head's, if it is one plain word.
health_value() {
	[ ! -f "$conf/health/$1" ] || awk -v node="$name" '$1 == node && $2 ~ /^[A-Za-z0-9_.-]+$/ { print $2; exit }' "$conf/health/$1"
}

# /etc is in RAM, so this is written once a boot. What the site says later concerns the next one.
if [ ! -e /etc/muster/health/at-boot ]; then
	{
		echo "boot_image=$(health_value images)"
		echo "boot_mounts='$(awk '$3 == "nfs" && $2 ~ /^[-A-Za-z0-9_.+@\/]+$/ { printf "%s ", $2 }' /etc/fstab)'"
	} >/etc/muster/health/at-boot
fi
health_memory=$(health_value records/memory)
case $health_memory in '' | 0* | *[!0-9]*) health_memory=0 ;; esac
echo "known_memory=$health_memory" >/etc/muster/health/known
[ ! -f "$conf/health/rulings" ] || print_file "$conf/health/rulings" >/etc/muster/health/rulings || :
