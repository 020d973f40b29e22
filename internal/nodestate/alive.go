package nodestate

// Alive says whether the node's kernel answered AskPorts, if only to refuse the connection.
func (n Node) Alive() bool { return n.ports.alive }
