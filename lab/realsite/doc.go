// Package realsite tests a site with login and storage nodes, several networks and projects, as a whole.
package realsite
