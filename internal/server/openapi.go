package server

import (
	"net/http"
	"reflect"
	"strconv"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/knowtrace/knowtrace/engine"
)

func (s *Server) serveOpenAPI() handler {
	document := sync.OnceValues(func() ([]byte, error) { return openAPI(s.Token != "").MarshalJSON() })
	return func(w http.ResponseWriter, _ *http.Request) *Problem {
		text, err := document()
		if err != nil {
			return internal.because("%v", err)
		}
		send(w, http.StatusOK, jsonType, text)
		return nil
	}
}

// openAPI describes the server from the types that it reads and writes.
func openAPI(hasToken bool) *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[ID]())
	api := &huma.OpenAPI{
		OpenAPI:    "3.1.0",
		Info:       &huma.Info{Title: "knowtrace", Version: engine.Version(), Description: "The server keeps nothing: store each reply's state, and send it with the student's next call."},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}},
	}
	add := func(op *huma.Operation, reply map[string]*huma.MediaType, refusals map[cause]string) {
		problem := content[Problem](schemas, problemType)
		op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: reply}, "default": {Description: "A refusal.", Content: problem}}
		for cause, description := range refusals {
			op.Responses[strconv.Itoa(cause.status)] = &huma.Response{Description: description, Content: problem}
		}
		if hasToken && op.Path != healthPath {
			op.Security = []map[string][]string{{"token": {}}}
		}
		api.AddOperation(op)
	}
	refusals := map[cause]string{
		badJSON: "The body is not JSON.", invalid: "A field is wrong, or the state is damaged.", tooLarge: "The call is past a limit: split it.",
		busy: "Too many calls are in progress: try again.", timedOut: "The call took too long.",
	}
	add(&huma.Operation{
		OperationID: "students", Method: http.MethodPost, Path: BatchPath, Summary: "The same for many students; each is answered or refused alone",
		RequestBody: &huma.RequestBody{Required: true, Content: content[Batch](schemas, jsonType)},
	}, content[BatchReply](schemas, jsonType), refusals)
	refusals[otherModel] = "The state is another model's: " + remedy + "."
	add(&huma.Operation{
		OperationID: "student", Method: http.MethodPost, Path: StudentPath, Summary: "Observe answers, and then predict, read mastery and recommend",
		RequestBody: &huma.RequestBody{Required: true, Content: content[Request](schemas, jsonType)},
	}, content[Reply](schemas, jsonType), refusals)
	add(&huma.Operation{OperationID: "model", Method: http.MethodGet, Path: modelPath, Summary: "The model and the limits"}, content[Description](schemas, jsonType), nil)
	add(&huma.Operation{OperationID: "health", Method: http.MethodGet, Path: healthPath, Summary: "Whether the server takes calls"}, content[Health](schemas, jsonType), nil)
	add(&huma.Operation{OperationID: "metrics", Method: http.MethodGet, Path: metricsPath, Summary: "Metrics for Prometheus"}, content[string](schemas, "text/plain"), nil)
	return api
}

func content[T any](schemas huma.Registry, mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(reflect.TypeFor[T](), true, "")}}
}

func anyOf(schemas ...*huma.Schema) *huma.Schema { return &huma.Schema{AnyOf: schemas} }

func stringOrNumber() *huma.Schema {
	return anyOf(&huma.Schema{Type: huma.TypeString, Nullable: true}, &huma.Schema{Type: huma.TypeNumber})
}

// Schema implements huma.SchemaProvider.
func (ID) Schema(huma.Registry) *huma.Schema { return stringOrNumber() }

// Schema implements huma.SchemaProvider.
func (IDs) Schema(huma.Registry) *huma.Schema {
	return anyOf(&huma.Schema{Type: huma.TypeArray, Items: stringOrNumber()}, stringOrNumber())
}

// Schema implements huma.SchemaProvider.
func (Candidate) Schema(schemas huma.Registry) *huma.Schema {
	return anyOf(stringOrNumber(), schemas.Schema(reflect.TypeFor[Item](), true, ""))
}

// Schema implements huma.SchemaProvider.
func (Correct) Schema(huma.Registry) *huma.Schema {
	return anyOf(&huma.Schema{Type: huma.TypeBoolean}, &huma.Schema{Type: huma.TypeInteger, Minimum: new(0.0), Maximum: new(1.0)})
}

// Schema implements huma.SchemaProvider.
func (Time) Schema(huma.Registry) *huma.Schema {
	return anyOf(&huma.Schema{Type: huma.TypeString, Nullable: true, Description: "In ISO form, or now. One without a zone is in UTC."},
		&huma.Schema{Type: huma.TypeNumber, Description: "Seconds, milliseconds, microseconds or nanoseconds since 1970."})
}

// Schema implements huma.SchemaProvider.
func (Columns) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: anyOf(stringOrNumber(), &huma.Schema{Type: huma.TypeBoolean})}
}

// Schema implements huma.SchemaProvider.
func (State) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, ContentEncoding: "base64"}
}
