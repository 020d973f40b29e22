package labtest

import (
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

// AddToTable puts lines such as `key = value` into a table that cluster.toml has, in place of any for the same keys. It does not apply them.
func (l *Lab) AddToTable(t *testing.T, table string, lines ...string) {
	t.Helper()
	file := l.HeadPlatform().SiteDir + "/cluster.toml"
	const edit = `'/^\[/ { inside = $1 == ENVIRON["table"] }
		!(inside && index("\n" ENVIRON["lines"], "\n" $1 " =")); $1 == ENVIRON["table"] { print ENVIRON["lines"]; found = 1 }
		END { exit !found }'`
	l.Sh(t, "text=$(table='["+table+"]' lines="+shellescape.Quote(strings.Join(lines, "\n"))+" awk "+edit+" "+file+`); printf '%s\n' "$text" >`+file)
}
