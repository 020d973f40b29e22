package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	image "muster/netboot-image"
	"muster/racks"
)

func init() { register(imageCommand) }

func imageCommand() *cobra.Command {
	return parent("image", "Build netboot images and choose which nodes boot them",
		imageBuildCommand(), imageFetchCommand(), imageToolCommand(), imageListCommand(), imagePathCommand(), imageDiffCommand(), imageAuditCommand(),
		addEditFlags(imageUseCommand()), addEditFlags(imageRollbackCommand()), imageRemoveCommand())
}

func loadStore() (*racks.Site, image.Store, error) {
	site, err := racks.Load(siteDir())
	if err != nil {
		return nil, image.Store{}, err
	}
	return site, image.StoreOf(site), nil
}

// completeImages offers the store's images to the shell.
func completeImages(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if _, store, err := loadStore(); err == nil {
		images, _ := store.List()
		for _, found := range images {
			names = append(names, found.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func imageListCommand() *cobra.Command {
	type listed struct {
		image.Image
		Nodes string `json:"nodes"`
	}
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "Show the images, and the nodes that are set to boot each",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, store, err := loadStore()
			if err != nil {
				return err
			}
			images, err := store.List()
			if err != nil {
				return err
			}
			list, rows := []listed{}, [][]string{{"NAME", "FREEBSD", "BUILT", "SIZE", "DIGEST", "NODES"}}
			for _, i := range images {
				nodes := racks.Fold(site.NodesBooting(i.Name))
				list = append(list, listed{i, nodes})
				rows = append(rows, []string{i.Name, i.Version, i.Built.Local().Format(time.DateTime),
					fmt.Sprintf("%d MB", i.Bytes>>20), fmt.Sprintf("%.12s", i.Digest), nodes})
			}
			if asJSON {
				return printJSON(list)
			} else if len(images) == 0 {
				note("there are no images; `muster image build` makes one")
				return nil
			}
			return printTable(rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each image's inputs")
	return command
}

func imagePathCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "path NAME",
		Short:             "Print the directory that is an image's root",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeImages,
		RunE: func(_ *cobra.Command, args []string) error {
			_, store, err := loadStore()
			if err != nil {
				return err
			}
			root, err := store.Path(args[0])
			if err != nil {
				return err
			}
			return printLines([]string{root})
		},
	}
}

func imageToolCommand() *cobra.Command {
	return &cobra.Command{
		Use: "tool", Short: "Do a job for the builder's scripts", Hidden: true, DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			return image.RunTool(command.Context(), args, os.Stdout, os.Stderr)
		},
	}
}
