# shellcheck shell=sh
# Messages, and access to the port of the recipe in RECIPE.

say() { echo "packages: $*" >&2; }

die() {
	say "$*"
	exit 1
}

# port_make runs BSD make on the port's own Makefile, with mk/ in place of the ports tree.
port_make() {
	(cd "$RECIPE/port" && env -u MAKEFLAGS -u MFLAGS bmake -m "$FRAMEWORK/mk" "$@")
}

# port_var prints a variable of the port, expanded.
port_var() { port_make -V "\${$1}"; }

# substitute copies its input, replacing %%NAME%% as the port's SUB_LIST or PLIST_SUB says.
substitute() {
	eval "set -- $(port_var "$1")"
	script=
	for pair; do
		script="$script;s!%%${pair%%=*}%%!${pair#*=}!g"
	done
	sed "$script"
}

sha256() { sha256sum <"$1" | cut -d' ' -f1; }
