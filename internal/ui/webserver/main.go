// Command webserver serves a folder to this machine alone, which browsers count as secure.
// Run it with "make serve-web". It is part of neither app.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	folder := flag.String("folder", "dist/web", "what to serve")
	port := flag.Int("port", 8642, "the port on localhost, or 0 for any")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Open http://localhost:%d/\n", listener.Addr().(*net.TCPAddr).Port)
	server := http.Server{Handler: http.FileServer(http.Dir(*folder)), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}
