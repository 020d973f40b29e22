// Package shorttests runs the other packages' tests on the lab's FreeBSD nodes. They are cross-compiled, since the nodes have no Go.
package shorttests
