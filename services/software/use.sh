# shellcheck shell=sh
#
# Login shells read this file, and a job script does with `. /etc/profile.d/use.sh`.
#
#	use		list what there is
#	use NAME...	put $APPS/NAME/bin or /usr/local/mpi/NAME/bin first on PATH,
#			and read the env.sh beside it if there is one

export APPS
case :$PATH: in
*:"$APPS/bin":*) ;;
*) PATH=$PATH:$APPS/bin:/etc/muster/bin ;;
esac

# shellcheck disable=SC2119,SC2120 # users pass the arguments
use() {
	if [ $# -eq 0 ]; then
		for _use_tree in "$APPS" /usr/local/mpi; do
			for _use_bin in "$_use_tree"/*/bin "$_use_tree"/*/*/bin; do
				_use_bin=${_use_bin#"$_use_tree"/}
				[ ! -d "$_use_tree/$_use_bin" ] || printf '%s\n' "${_use_bin%/bin}"
			done
		done | sort -u
		return
	fi
	for _use_name; do
		APP=$APPS/$_use_name
		[ -d "$APP/bin" ] || APP=/usr/local/mpi/$_use_name
		if [ ! -d "$APP/bin" ]; then
			printf 'use: %s has no "%s", only: %s\n' "$(uname -n)" "$_use_name" "$(use | tr '\n' ' ')" >&2
			return 1
		fi
		PATH=$APP/bin:$PATH
		# shellcheck source=/dev/null
		[ ! -f "$APP/env.sh" ] || . "$APP/env.sh" || return
	done
}
