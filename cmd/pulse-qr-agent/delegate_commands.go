package main

type delegateCommands struct{}
