#!/bin/sh
# usage: run-on-node.sh USER BINARY [ARGUMENT...]
#
# For `go test -exec`, which calls it in the package's directory. It runs the binary as USER on a node that is free,
# in the same directory of the node's copy of the tree. long_test.go makes that copy, and sets the variables.

set -eu
user=$1
# Sent by ssh, each binary would cost seconds of the emulator's time.
cp "$2" "$SERVED_DIR/$$"
trap 'rm "$SERVED_DIR/$$"' EXIT
shift 2
# go test runs no more binaries at once than there are nodes.
for node in $NODES; do
	exec 9>"$SERVED_DIR/$node.lock"
	! flock -n 9 || break
done
nsenter --net="$OUTER_NETWORK" ssh -F "$SERVED_DIR/ssh_config" "$node" sh -e <<END
cd $NODE_DIR/muster/${PWD#"$TREE"/}
fetch -qo $NODE_DIR/binary $SERVED_URL/$$
chmod 755 $NODE_DIR/binary
exec chroot -u $user / sh -c 'cd \$0 && exec "\$@"' "\$PWD" \
	env -i PATH=$NODE_DIR/bin:/sbin:/bin:/usr/sbin:/usr/bin HOME=/nonexistent $NODE_DIR/binary $(printf "'%s' " "$@") </dev/null
END
