#!/bin/sh
# muster push beside muster run -c true, on 1,000 endpoints. tools/bench/shell/push.go says what those run.

exec go run ./tools/bench/shell -push 1000
