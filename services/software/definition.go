package software

import "muster/internal/service"

// Definitions declares this directory's services.
var Definitions = []service.Definition{{Name: "software", After: []string{service.Users}, Render: service.FromSite(render)}}
