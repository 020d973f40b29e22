#!/bin/sh
# Fetches what the recipe in RECIPE needs. No later stage has the network.
set -eu

# shellcheck source=packages/lib/common.sh
. "$FRAMEWORK/lib/common.sh"
# shellcheck source=packages/lib/sources.sh
. "$FRAMEWORK/lib/sources.sh"

port_make pre-fetch
fetch_distfiles
port_make post-fetch
