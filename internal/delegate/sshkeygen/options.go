// Package sshkeygen lets a program stand in for `ssh-keygen -Y sign`, which is how git and jj sign.
package sshkeygen

import (
	"fmt"
	"strings"
)

// The option letters of ssh-keygen. All of them are listed, so that no option's value is taken for a file.
const (
	plainOptions  = "ABHKLQUXceghiklopquvy"
	valuedOptions = "CDEFIMNOPRVYZabfmnrstwz"
)

// Call is one command line of ssh-keygen. The key that -f names is left out, since it is never opened.
type Call struct {
	Operation string   // -Y
	Namespace string   // -n
	Settings  []string // each -O
	Quiet     bool     // -q
	Files     []string
}

// Parse reads arguments as ssh-keygen's getopt does: letters may be clustered, a value may be
// attached, and options end at "--" or the first file. With an error it returns what it had read.
func Parse(args []string) (call Call, err error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		cluster := args[0][1:]
		args = args[1:]
		if cluster == "-" {
			break
		}
		for cluster != "" {
			letter, value := cluster[:1], ""
			cluster = cluster[1:]
			switch {
			case strings.Contains(plainOptions, letter):
			case !strings.Contains(valuedOptions, letter):
				return call, fmt.Errorf("ssh-keygen has no option %q", "-"+letter)
			case cluster != "":
				value, cluster = cluster, ""
			case len(args) > 0:
				value, args = args[0], args[1:]
			default:
				return call, fmt.Errorf("the option -%s needs a value", letter)
			}
			call.set(letter, value)
		}
	}
	call.Files = args
	return call, nil
}

func (c *Call) set(letter, value string) {
	switch letter {
	case "Y":
		c.Operation = value
	case "n":
		c.Namespace = value
	case "O":
		c.Settings = append(c.Settings, value)
	case "q":
		c.Quiet = true
	}
}

// Signs reports whether ssh-keygen would sign. It looks only at how the operation begins.
func (c Call) Signs() bool { return strings.HasPrefix(c.Operation, "sign") }
