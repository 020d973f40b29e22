package accounts

import "muster/internal/service"

// Definitions declares this directory's services.
var Definitions = []service.Definition{
	{Name: service.Hosts, Render: func(in service.Input) (service.Service, error) { return hosts(in.Site), nil }},
	{
		Name: service.SSH, LabNeeds: map[string]string{"sshd": "openssh-server"},
		Render: func(in service.Input) (service.Service, error) { return sshAccess(in.Site, in.Secrets), nil },
	},
	{Name: service.Users, Render: service.FromSite(users)},
}
