package main

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/mcptool"
)

// serverFlags have route new write routes for an MCP server's tools.
type serverFlags struct {
	MCP     string            `name:"mcp" placeholder:"COMMAND" help:"Write routes for tools of this MCP server."`
	Tools   []string          `aliases:"tool" placeholder:"NAME" help:"With --mcp: the tools, or all. Default: ask."`
	Secret  []string          `placeholder:"NAME" help:"With --mcp: a secret that the server gets as a variable."`
	Env     map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"With --mcp: another variable."`
	Replace bool              `help:"Write over route files that are already there."`
}

// writeToolRoutes writes NAME-TOOL.toml for each chosen tool, beside where path would be.
func (f serverFlags) writeToolRoutes(name, path string) error {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	env := map[string]string{}
	maps.Copy(env, f.Env)
	server, err := mcptool.NewServer(name, f.MCP, f.Secret, env)
	if err != nil {
		return err
	}
	tools, err := server.Tools(launch.Context(), dir)
	if err == nil {
		tools, err = f.choose(tools)
	}
	if err != nil {
		return err
	}
	// Nothing is written until every file is sound.
	texts := map[string][]byte{}
	for _, tool := range tools {
		path := filepath.Join(dir, server.RouteName(tool)+".toml")
		_, err := catalog.NameOf(path)
		if _, missing := os.Lstat(path); texts[path] != nil || missing == nil && !f.Replace {
			err = routeExists(path)
		}
		if err == nil {
			texts[path], err = server.RouteFile(tool, dir)
		}
		if err != nil {
			return fmt.Errorf("tool %s: %w", payload.Quote(tool.Name), err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		if err := writeRoute(path, texts[path], f.Replace); err != nil {
			return err
		}
	}
	for _, secret := range f.Secret {
		fmt.Println("Set the secret: pulse-qr-agent secret set", secret)
	}
	return nil
}

// choose lists the tools and asks, unless --tools has chosen.
func (f serverFlags) choose(tools []mcptool.Tool) (chosen []mcptool.Tool, err error) {
	if len(tools) == 0 {
		return nil, errors.New("the server lists no tools")
	}
	typed := strings.Join(f.Tools, " ")
	if typed == "" {
		for i, tool := range tools {
			about, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
			fmt.Printf("%3d  %-28s %.60s\n", i+1, payload.Escape(tool.Name), payload.Escape(about))
		}
		if term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Print("Which tools? Give numbers or names, or all: ")
			typed, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		}
	}
	wanted := map[int]bool{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(typed, ",", " ")) {
		i := slices.IndexFunc(tools, func(t mcptool.Tool) bool { return t.Name == word })
		if i < 0 {
			i = slices.IndexFunc(tools, func(t mcptool.Tool) bool { return strings.EqualFold(t.Name, word) })
		}
		switch number, _ := strconv.Atoi(word); {
		case i >= 0:
			wanted[i] = true
		case strings.EqualFold(word, "all"):
			return tools, nil
		case number >= 1 && number <= len(tools):
			wanted[number-1] = true
		default:
			return nil, fmt.Errorf("the server has no tool %s: leave out --tools to list them", payload.Quote(word))
		}
	}
	for _, i := range slices.Sorted(maps.Keys(wanted)) {
		chosen = append(chosen, tools[i])
	}
	if chosen == nil {
		return nil, errors.New("no tool was chosen, so no route was written: give --tools NAME,NAME or --tools all")
	}
	return chosen, nil
}
