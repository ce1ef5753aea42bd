package mcpserver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

func routeTool(form payload.Form, description string) *mcp.Tool {
	input := objectSchema(form, form.OwnFields())
	properties := input["properties"].(schema)
	properties[idArgument] = schema{
		"type": "string",
		"description": "Your name for this act, without spaces, such as an invoice number. " +
			"Asking again under it returns the first outcome, and never acts twice.",
	}
	if fields := form.LineFields(); len(fields) > 0 {
		properties[batchArgument] = schema{
			"type":     "array",
			"minItems": 1,
			"maxItems": payload.MaxLines,
			"items":    objectSchema(form, fields),
		}
		input["required"] = append(input["required"].([]string), batchArgument)
	}
	return &mcp.Tool{
		Name: "request_" + form.Route, Title: form.Title, InputSchema: input,
		Description: strings.TrimSpace(form.Title+". "+description) +
			" It waits for the owner to approve this exact act on their phone.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(!form.Practice)},
	}
}

func objectSchema(form payload.Form, fields []payload.Field) schema {
	properties, required := schema{}, []string{}
	for _, field := range fields {
		properties[field.Name] = fieldSchema(form, field)
		if !field.Optional {
			required = append(required, field.Name)
		}
	}
	return schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func fieldSchema(form payload.Form, field payload.Field) schema {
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
	s["description"] = about
	return s
}

// readArguments leaves checking to the gate. A number keeps its digits, and never passes through a float.
func readArguments(route string, arguments []byte) (client.Request, error) {
	var given struct {
		ID     string                      `json:"request-id"`
		Lines  []map[string]jsontext.Value `json:"batch-lines"`
		Values map[string]jsontext.Value   `json:",embed"`
	}
	if len(arguments) > 0 {
		if err := json.Unmarshal(arguments, &given); err != nil {
			return client.Request{}, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		}
	}
	request := client.Request{Route: route, ID: strings.TrimSpace(given.ID)}
	for i, object := range append([]map[string]jsontext.Value{given.Values}, given.Lines...) {
		values := map[string]string{}
		for name, value := range object {
			text := string(value)
			if value.Kind() != '0' {
				if err := json.Unmarshal(value, &text); err != nil {
					return request, fmt.Errorf("%s must be a string or a number", payload.Quote(name))
				}
			}
			values[name] = text
		}
		if i == 0 {
			request.Values = values
		} else {
			request.Lines = append(request.Lines, values)
		}
	}
	return request, nil
}

const (
	askOwner = "This call ran nothing. " +
		"Tell the user that the owner must grant a new ticket. Do not retry before then."
	askOperator = "This call ran nothing. Tell the user the reason, as only the operator can mend it. " +
		"Call status to see when it is mended."
)

// nextSteps tell a model what to do after each state.
var nextSteps = map[client.State]string{
	client.Failed:  "The act did not succeed. Tell the user what the output says before you ask again.",
	client.Unknown: "It may have taken effect. Do NOT ask again. Call reconcile with this id, and tell the user.",
	client.Pending: "Not done yet. Do NOT ask again. " +
		"Call result with this id to go on waiting, or withdraw to take it back.",
	client.Denied: "Nothing ran. The owner said no. Do not ask again or look for another way: tell the user.",
	client.Silent: "Nothing ran. Tell the user that the owner did not answer. " +
		"When they are ready, ask again under a new id.",
	client.Used:    askOwner + " Do not split the act to get under a cap.",
	client.Expired: askOwner,
	client.Revoked: "Nothing ran. The owner has taken your permission away. Stop, and tell the user.",
	client.Forged:  askOperator,
	client.Refused: "This call ran nothing. " +
		"If the reason names an argument, correct it and call again. Otherwise tell the user the reason.",
	client.Withdrawn:   "Nothing ran. If the act is still wanted, ask again under a new id.",
	client.Busy:        "Nothing ran. Wait for your open requests to end, then ask again.",
	client.Stopped:     askOperator,
	client.Locked:      askOperator,
	client.Error:       askOperator,
	client.Unavailable: askOperator,
}

func answer(result client.Result) *mcp.CallToolResult {
	report := struct {
		client.Report
		Next string `json:"next,omitempty"`
	}{result.Report(), nextSteps[result.State]}
	text, _ := json.Marshal(report, jsontext.AllowInvalidUTF8(true))
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(text)}},
		StructuredContent: report,
		IsError:           result.State != client.Allow,
	}
}
