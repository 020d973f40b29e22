package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/web"
	"muster/lab"
	"muster/racks"
)

func init() { register(webCommand) }

type webOptions struct {
	listen           string
	names            []string
	interval         time.Duration
	ofLab, inherited bool
	probe            probeFlag
}

func webCommand() *cobra.Command {
	var options webOptions
	command := &cobra.Command{
		Use:   "web",
		Short: "Serve a read-only view of the cluster, with JSON and Prometheus metrics",
		Long: `Serve the racks, each node's graphs, the queue, each job's story, usage, Nagios's problems,
the images and an upgrade's progress.
There is no login: whoever can reach the address can read it all.
` + probeHelp,
		Example: "  muster web\n  muster web --listen :8080 --allow-host cluster.example.org",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(options.listen); err != nil {
				return usagef("--listen %q is not ADDRESS:PORT, such as 127.0.0.1:8080", options.listen)
			}
			if options.interval < time.Second {
				return usagef("--interval must be 1s or more")
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if options.ofLab {
				return options.serveLab(ctx)
			}
			return options.serve(ctx)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8080", "the `ADDRESS:PORT` to listen on; :PORT is every address")
	flags.StringSliceVar(&options.names, "allow-host", nil, "answer to this host `NAME` too, beside localhost and addresses")
	flags.DurationVar(&options.interval, "interval", 15*time.Second, "the pause between readings of the cluster")
	flags.BoolVar(&options.ofLab, "lab", false, "show the lab's cluster, on this machine's network")
	flags.BoolVar(&options.inherited, "inherited", false, "serve on descriptor 3 until standard input ends")
	options.probe.addTo(command)
	_ = flags.MarkHidden("inherited")
	return command
}

func (o webOptions) serve(ctx context.Context) error {
	site, err := racks.Load(siteDir())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var listener net.Listener
	if o.inherited {
		listener, err = net.FileListener(os.NewFile(3, "listener"))
		go func() { _, _ = io.Copy(io.Discard, os.Stdin); cancel() }()
	} else {
		listener, err = net.Listen("tcp", o.listen)
	}
	if err != nil {
		return err
	}
	if web.IsPublic(listener) {
		note("there is no login: whoever can reach %s can read the names of nodes, users and jobs", listener.Addr())
		o.names = append(o.names, web.OwnNames(site, o.listen)...)
	}
	if why := o.probe.check(site); why != nil {
		note("%v", why)
	}
	watcher := web.Watch(ctx, site, o.interval, o.probe.check)
	note("serving %s at http://%s/", site.Name, listener.Addr())
	return web.Serve(ctx, listener, watcher, o.names)
}

// serveLab listens here and has the lab's head answer, since no browser can reach the lab's network.
func (o webOptions) serveLab(ctx context.Context) error {
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	head := lab.Default().OnHead(ctx, "root", "muster", "web", "--inherited",
		"--listen", o.listen, "--interval", o.interval.String(), "--allow-host", strings.Join(o.names, ","))
	head.ExtraFiles, head.Stderr = []*os.File{socket}, os.Stderr
	lifeline, err := head.StdinPipe()
	if err != nil {
		return err
	}
	head.Cancel = lifeline.Close
	if err := head.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}
