package mcpserver

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// No field's name has a hyphen, so these cannot clash with one.
const (
	idArgument    = "request-id"
	batchArgument = "batch-lines"
)

type schema = map[string]any

const (
	toolPrefix = "request_"
	// Many clients put their own prefix before a tool's name, and then allow 60 characters.
	maxToolName = 60 - len("mcp__pulse-qr__")
)

// toolName shortens a long name with a hash. No route's name has the capital X, so it is no other route's tool.
func toolName(route string) string {
	name := toolPrefix + route
	if len(name) <= maxToolName {
		return name
	}
	sum := sha256.Sum256([]byte(route))
	suffix := fmt.Sprintf("_X%x", sum[:4])
	return name[:maxToolName-len(suffix)] + suffix
}

var idSchema = schema{
	"type": "string",
	"description": "Your name for this act, without spaces, such as an invoice number. " +
		"Asking again under it never acts twice.",
}

const waitsForOwner = " It waits for the owner to approve this exact act on their phone."

func routeTool(route client.Route) (*mcp.Tool, error) {
	if route.Tool != "" {
		return guardedTool(route)
	}
	form, err := payload.ParseForm(route.Form)
	if err != nil {
		return nil, err
	}
	input := objectSchema(form, form.OwnFields(), route.FieldDescriptions)
	properties := input["properties"].(schema)
	withWishes(properties)[idArgument] = idSchema
	if fields := form.LineFields(); len(fields) > 0 {
		properties[batchArgument] = schema{
			"type":     "array",
			"minItems": 1,
			"maxItems": payload.MaxLines,
			"items":    objectSchema(form, fields, route.FieldDescriptions),
		}
		maps.Copy(properties, batchFileSchemas)
	}
	return &mcp.Tool{
		Name: toolName(form.Route), Title: form.Title, InputSchema: input,
		Description: strings.TrimSpace(form.Title+". "+route.Description) + waitsForOwner,
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(!form.Practice)},
	}, nil
}

func objectSchema(form payload.Form, fields []payload.Field, descriptions map[string]string) schema {
	properties, required := schema{}, []string{}
	for _, field := range fields {
		properties[field.Name] = fieldSchema(form, field, descriptions[field.Name])
		if field.Type == payload.Multiline {
			properties[field.Name+fromFileSuffix] = fromFileSchema(field)
		} else if !field.Optional {
			required = append(required, field.Name)
		}
	}
	return schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func fieldSchema(form payload.Form, field payload.Field, description string) schema {
	s, about := schema{"type": "string"}, field.Caption()
	switch field.Type {
	case payload.Choice:
		s["enum"] = field.Choices
	case payload.Integer:
		s["type"], s["minimum"], s["maximum"] = "integer", field.Min, cmp.Or(field.Max, payload.MaxAmount)
	case payload.Money:
		about += fmt.Sprintf(", written like %q", form.FormatAmount(1250))
		if field.Max > 0 {
			about += ", at most " + form.FormatAmount(field.Max)
		}
	case payload.Command:
		s["type"], s["items"], s["minItems"] = "array", schema{"type": "string"}, 1
		about += aboutCommand
	case payload.File:
		about += ": the absolute path of a file"
	case payload.Text, payload.Multiline:
		if field.Max > 0 {
			s["maxLength"] = field.Max
		}
		if field.Type == payload.Text {
			about += ", on one line"
		}
		// Go's patterns are not all valid in JSON Schema.
		if field.Pattern != "" {
			about += ", matching " + field.Pattern
		}
	}
	if description != "" {
		about += ". " + description
	}
	s["description"] = about
	if field.Multiple {
		return schema{"type": "array", "items": s, "maxItems": payload.MaxFiles}
	}
	return s
}
