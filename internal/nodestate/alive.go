package nodestate

// Alive says whether the node's kernel answered AskPorts, if only to refuse the connection.
func (n Node) Alive() bool { return n.ports.alive }

// Greets says whether its sshd spoke to AskSettings. The kernel of a hung node may still accept the connection.
func (n Node) Greets() bool { return n.ports.versionLine != "" }
