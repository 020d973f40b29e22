#!/bin/sh
# usage: redfish.sh ID
# Answers one request as the Redfish BMC of a lab machine. The login that it wants is in /run/lab/redfish-login.

read -r method path _
length=0 login='' type=''
while read -r line && line=${line%?} && [ -n "$line" ]; do
	case $line in
	Content-Length:*) length=${line##*[: ]} ;;
	Authorization:*) login=$(printf %s "${line##* }" | base64 -d) ;;
	Content-Type:*) type=${line##*[: ]} ;;
	esac
done
body=$(head -c "$length")

answer() {
	printf 'HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s' "$1" "${#2}" "$2"
	exit
}
[ "$login" = "$(cat /run/lab/redfish-login)" ] || answer '401 Unauthorized' '{}'
system=/redfish/v1/Systems/1
case "$method $path $type $body" in
"GET $system "*) answer '200 OK' "{\"Id\": \"1\", \"PowerState\": \"$(machine status "$1" | sed s/^o/O/)\"}" ;;
"POST $system/Actions/ComputerSystem.Reset application/json {\"ResetType\":\"On\"}") machine on "$1" ;;
"POST $system/Actions/ComputerSystem.Reset application/json {\"ResetType\":\"ForceOff\"}") machine off "$1" ;;
*) answer '404 Not Found' '{}' ;;
esac
answer '204 No Content' ''
