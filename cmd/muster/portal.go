package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"muster/internal/portal"
	"muster/internal/portal/form"
)

func init() { register(portalCommand) }

func portalCommand() *cobra.Command {
	var port uint16
	var limit string
	var dirs []string
	command := &cobra.Command{
		Use:   "portal",
		Short: "Submit and follow your own jobs in a browser",
		Long: `Serve your jobs, files and usage to your own browser, until you interrupt it. Your jobs go on after that.
It runs as you and listens on loopback only. It prints the ssh tunnel to make, and an address with a secret token.
Whoever has the token can do all that you can. Any user may run it: it does not read the site.`,
		Example: "  muster portal\n  muster portal --port 8642 --dir /scratch/ada",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			bytes, err := form.ParseSize(limit)
			if err != nil {
				return usagef("--upload-limit: %v", err)
			}
			signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
			if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
				signals = append(signals, syscall.SIGHUP)
			}
			ctx, stop := signal.NotifyContext(command.Context(), signals...)
			defer stop()
			syscall.Umask(callerUmask)
			config, err := portal.ForCaller(ctx)
			if err != nil {
				return err
			}
			config.Dirs, config.UploadLimit = dirs, bytes
			server, err := portal.New(config)
			if err != nil {
				return err
			}
			listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
			if err != nil {
				return fmt.Errorf("%w; without --port, the portal takes a free one", err)
			}
			if err := announcePortal(config.User, listener.Addr().(*net.TCPAddr).Port, server.Token()); err != nil {
				return err
			}
			return server.Serve(ctx, listener)
		},
	}
	flags := command.Flags()
	flags.Uint16Var(&port, "port", 0, "listen on this `PORT`, and not on a free one")
	flags.StringArrayVar(&dirs, "dir", nil, "show this `DIRECTORY` too, beside your home; may be repeated")
	flags.StringVar(&limit, "upload-limit", "2G", "the largest `SIZE` of one form's uploads together")
	command.AddCommand(portalCheckCommand())
	return command
}

// announcePortal names 127.0.0.1 at both ends, since localhost may be ::1, where another user could have the same port.
func announcePortal(user string, port int, token string) error {
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		if err := os.Stdout.Chmod(0o600); err != nil {
			return fmt.Errorf("the token would go into a file that others can read: %w", err)
		}
	}
	host, _ := os.Hostname()
	login := ""
	// The address that the user's ssh reached is of more use outside than the machine's name in the cluster.
	if connection := strings.Fields(os.Getenv("SSH_CONNECTION")); len(connection) == 4 {
		if host = connection[2]; connection[3] != "22" {
			login = "-p " + connection[3] + " "
		}
	}
	_, err := fmt.Printf("On your own computer, run this and leave it running:\n\n"+
		"    ssh -N -o ExitOnForwardFailure=yes -L 127.0.0.1:%[1]d:127.0.0.1:%[1]d %s%s@%s\n\n"+
		"Then open this address there. Keep it secret: it gives all of your rights.\n\n"+
		"    http://127.0.0.1:%[1]d/?token=%[5]s\n\n"+
		"Ctrl-C stops the portal. Your jobs go on.\n", port, login, user, cmp.Or(host, "HOST"), token)
	return err
}

func portalCheckCommand() *cobra.Command {
	var asJSON bool
	check := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Check the files that describe the portal's forms",
		Long: `Check these files, or with none, every form that your portal would offer.
List the good ones, and name each fault with its line.`,
		Example: "  muster portal check /home/apps/solver/form.toml",
		RunE: func(check *cobra.Command, paths []string) error {
			var all []form.Found
			for _, path := range paths {
				read, err := form.Read(path)
				all = append(all, form.Found{Path: path, Form: read, Err: err})
			}
			if len(paths) == 0 {
				config, err := portal.ForCaller(check.Context())
				if err != nil {
					return err
				}
				all = form.Find(config.Apps, config.Home)
			}
			type goodForm struct {
				Path string `json:"path"`
				*form.Form
			}
			good, rows, faults := []goodForm{}, [][]string{{"FILE", "TITLE", "FIELDS"}}, []error{}
			for _, found := range all {
				if faults = append(faults, found.Err); found.Err == nil {
					var names []string
					for _, field := range found.Form.Fields {
						names = append(names, field.Name)
					}
					good, rows = append(good, goodForm{found.Path, found.Form}), append(rows, []string{found.Path, found.Form.Title, strings.Join(names, ",")})
				}
			}
			if asJSON {
				faults = append(faults, printJSON(good))
			} else if len(good) > 0 {
				faults = append(faults, printTable(rows))
			}
			return errors.Join(faults...)
		},
	}
	check.Flags().BoolVar(&asJSON, "json", false, "print each good form as it was understood")
	return check
}
