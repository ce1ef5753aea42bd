// Package sshtest runs OpenSSH's own server on loopback, for tests.
package sshtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
)

// Server lets in the test's own OS user, with the keys that it is given.
type Server struct {
	User    string
	Address string // 127.0.0.1:PORT
	HostKey string // "ssh-ed25519 AAAA..."
	// PrivateKey is a key that it accepts, as in a file.
	PrivateKey string

	t   testing.TB
	dir string

	mu    sync.Mutex
	conns []net.Conn
}

// NewKey returns a private key as in a file, and its line for authorized_keys.
func NewKey(t testing.TB) (private, public string) {
	_, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	check(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(block)), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start serves until the test ends. settings are further lines for sshd_config.
func Start(t testing.TB, settings ...string) *Server {
	account, err := user.Current()
	check(t, err)
	s := &Server{User: account.Username, t: t, dir: t.TempDir()}
	var hostKey, clientKey string
	hostKey, s.HostKey = NewKey(t)
	s.PrivateKey, clientKey = NewKey(t)
	s.Authorize(clientKey)
	check(t, os.WriteFile(s.path("host"), []byte(hostKey), 0o600))
	config := fmt.Sprintf("%s\nHostKey %q\nAuthorizedKeysFile %q\nStrictModes no\nUsePAM no\nPermitUserRC no\n"+
		"AuthenticationMethods publickey\nSetEnv HOME=%s\n",
		strings.Join(settings, "\n"), s.path("host"), s.path("authorized"), s.dir)
	check(t, os.WriteFile(s.path("config"), []byte(config), 0o600))
	if os.Geteuid() == 0 {
		check(t, os.MkdirAll("/run/sshd", 0o755)) // the empty folder that sshd confines itself to
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s.Address = listener.Addr().String()
	var servers sync.WaitGroup
	servers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.mu.Lock()
			s.conns = append(s.conns, conn)
			s.mu.Unlock()
			servers.Go(func() { s.serve(conn.(*net.TCPConn)) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		s.CutConnections()
		servers.Wait()
	})
	return s
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// serve runs sshd as inetd would, so that the test owns the port and no daemon outlives it.
func (s *Server) serve(conn *net.TCPConn) {
	defer conn.Close()
	socket, err := conn.File()
	if err != nil {
		return
	}
	defer socket.Close()
	sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", s.path("config"), "-E", s.path("log"))
	sshd.Stdin, sshd.Stdout = socket, socket
	if err := sshd.Start(); err != nil {
		s.t.Error(err)
		return
	}
	_ = sshd.Wait() // it exits 255 whenever a client just leaves
}

// Authorize lets in another public key.
func (s *Server) Authorize(publicKey string) {
	earlier, _ := os.ReadFile(s.path("authorized"))
	check(s.t, os.WriteFile(s.path("authorized"), fmt.Appendln(earlier, strings.TrimSpace(publicKey)), 0o600))
}

// CutConnections breaks every connection, as a lost network would.
func (s *Server) CutConnections() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.(*net.TCPConn).CloseWrite()
		_ = conn.(*net.TCPConn).CloseRead()
	}
	s.conns = nil
}

// Log is what sshd has logged, such as "Accepted publickey".
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.path("log"))
	return string(text)
}
