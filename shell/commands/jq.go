package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/jq"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

func init() { register(declareJq) }

func declareJq(*Services) shell.Command {
	return shell.Command{
		Name:    "jq",
		Group:   shell.Utilities,
		Summary: "Run a jq program on piped JSON or on files.",
		Help: "jq is built in (it is gojq), and takes " + jqFlags + ". " +
			"Objects keep the order of their keys, but `.[]`, `to_entries` and `keys_unsorted` visit them in sorted order. " +
			"A single output is a JSON value for the next command; several are text, one after another. " +
			"After `watch` without `--max`, it runs on each change as a list of one.",
		Examples: []shell.Example{
			{Line: `ls --max 0 | jq '.values | group_by(.status) | map({status: .[0].status, orders: length})'`},
			{Line: `ls --max 0 | jq -r --arg wanted shipped '.values[] | select(.status == $wanted) | .id'`},
		},
		Args:         []shell.Param{{Name: "args", Many: true, Help: "Flags, the program, and then any files."}},
		Verbatim:     true,
		TerminalOnly: onlyInPipes,
		Run:          runJq,
	}
}

const jqFlags = "-r, -c, -s, -n, -e, -S, --arg and --argjson"

var jqLongFlags = map[string]string{
	"--raw-output": "r", "--compact-output": "c", "--slurp": "s", "--null-input": "n", "--exit-status": "e",
	"--sort-keys": "S", "--monochrome-output": "M", "--color-output": "C",
}

// jqCall is a command line as jq itself reads it.
type jqCall struct {
	flags     string // by their letters
	variables map[string]string
	operands  []string
}

func (j *jqCall) has(flag string) bool { return strings.Contains(j.flags, flag) }

func readJqCall(args []string) (*jqCall, error) {
	call := &jqCall{variables: map[string]string{}}
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case (arg == "--arg" || arg == "--argjson") && len(args) < 3:
			return nil, shell.Usagef("%s needs a name and a value", arg)
		case arg == "--arg":
			call.variables[args[1]], args = string(rawjson.Quote(args[2])), args[2:]
		case arg == "--argjson":
			raw, err := rawjson.Compact([]byte(args[2]))
			if err != nil {
				return nil, shell.Usagef("--argjson %s is not valid JSON: %w", args[1], err)
			}
			call.variables[args[1]], args = string(raw), args[2:]
		case jqLongFlags[arg] != "":
			call.flags += jqLongFlags[arg]
		case !strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, " .("):
			call.operands = append(call.operands, arg)
		case strings.Trim(arg[1:], "rcsneSMC") == "":
			call.flags += arg[1:]
		default:
			return nil, shell.Usagef("jq has no flag %s here; it takes %s", arg, jqFlags)
		}
	}
	if len(call.operands) == 0 {
		call.operands = []string{"."}
	}
	return call, nil
}

func runJq(ctx context.Context, c *shell.Call) (result.Result, error) {
	call, err := readJqCall(c.Texts("args"))
	if err != nil {
		return result.Result{}, err
	}
	if c.Input.IsEndless() && len(call.operands) == 1 && !strings.ContainsAny(call.flags, "sne") {
		return call.follow(ctx, c.Input.Rows)
	}
	input, err := call.input(c)
	if err != nil {
		return result.Result{}, err
	}
	outputs := jqOutputs{call: call}
	if err := call.run(ctx, input, outputs.add); err != nil {
		return result.Result{}, err
	}
	if call.has("e") && slices.Contains([]string{"", "false", "null"}, string(outputs.last)) {
		return result.Result{}, errors.New("jq -e: the last output is false, null or missing")
	}
	return outputs.result()
}

func (j *jqCall) run(ctx context.Context, input jq.Input, emit func(json.RawMessage) error) error {
	program := jq.Program{Text: j.operands[0], Variables: j.variables, SortKeys: j.has("S"), Slurp: j.has("s") && !j.has("n")}
	err := program.Run(ctx, input, emit)
	if errors.Is(err, jq.ErrInvalid) {
		return shell.Usage(err)
	}
	return err
}

// follow runs the program on each row of a stream that never ends.
func (j *jqCall) follow(ctx context.Context, endless *result.Rows) (result.Result, error) {
	if err := j.run(ctx, jq.Values(), nil); err != nil { // A program that is not valid fails before the first row.
		return result.Result{}, err
	}
	rows := endless.Through(func(list json.RawMessage) (outputs []json.RawMessage, err error) {
		const overhead = 32 // of holding an output, however short
		size := 0
		err = j.run(ctx, jq.Values(list), func(output json.RawMessage) error {
			if outputs, size = append(outputs, output), size+len(output)+overhead; size > result.MaxBytes {
				return result.ErrTooLarge
			}
			return nil
		})
		return outputs, err
	})
	rows.Encode = func(w io.Writer, outputs iter.Seq2[json.RawMessage, error]) error {
		for output, err := range outputs {
			if err == nil {
				err = j.print(w, output)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return result.Result{Rows: rows}, nil
}

func (j *jqCall) input(c *shell.Call) (jq.Input, error) {
	switch paths := j.operands[1:]; {
	case j.has("n"):
		return jq.Values([]byte("null")), nil
	case len(paths) > 0:
		return jq.Input{Values: valuesInFiles(c.Files(), paths)}, nil
	case c.Input.Text != nil:
		return jq.Input{Values: func(yield func(json.RawMessage, error) bool) {
			yieldValues(yield, "the piped text", strings.NewReader(*c.Input.Text))
		}}, nil
	case c.Input.Rows != nil && !c.Input.IsEndless():
		return jq.Input{Values: c.Input.Rows.All, Wrap: c.Input.Rows.Wrap}, nil
	}
	piped, err := pipedJSON(c)
	return jq.Values(piped), err
}

func valuesInFiles(scope files.Scope, paths []string) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		for _, path := range paths {
			text, err := files.ReadText(scope, files.ExpandHome(path))
			if err != nil {
				yield(nil, err)
				return
			}
			if !yieldValues(yield, path, bytes.NewBuffer(text)) {
				return
			}
		}
	}
}

// yieldValues reads any number of values, as in JSON Lines, and reports whether more are wanted.
func yieldValues(yield func(json.RawMessage, error) bool, name string, text io.Reader) bool {
	for decoder := jsontext.NewDecoder(text); ; {
		raw, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return true
		}
		var compact json.RawMessage
		if err == nil {
			compact, err = rawjson.Compact(raw)
		}
		if err != nil {
			yield(nil, shell.Usagef("%s is not valid JSON: %w", name, rawjson.Reword(err)))
			return false
		}
		if !yield(compact, nil) {
			return false
		}
	}
}

func (j *jqCall) isRaw(output json.RawMessage) bool {
	return j.has("r") && rawjson.KindOf(output) == rawjson.String
}

// print writes an output as jq does.
func (j *jqCall) print(w io.Writer, output json.RawMessage) (err error) {
	switch {
	case j.isRaw(output):
		_, err = fmt.Fprintln(w, rawjson.Text(output))
	case j.has("c"):
		_, err = fmt.Fprintf(w, "%s\n", output)
	default:
		err = render.Write(w, result.Result{JSON: output}, render.Options{Format: render.JSON})
	}
	return err
}

// jqOutputs makes a result of outputs. It holds the last one back, as one alone can be a value.
type jqOutputs struct {
	call *jqCall
	text result.Builder
	last json.RawMessage
}

func (o *jqOutputs) add(output json.RawMessage) error {
	if o.last != nil {
		if err := o.call.print(&o.text, o.last); err != nil {
			return err
		}
	}
	if o.last = output; len(output) > result.MaxBytes {
		return result.ErrTooLarge
	}
	return nil
}

func (o *jqOutputs) result() (result.Result, error) {
	switch {
	case o.last == nil:
		return result.Result{}, nil
	case o.text.Len() == 0 && !o.call.has("c") && !o.call.isRaw(o.last):
		return result.Result{JSON: o.last, View: func(canvas result.Canvas) { canvas.JSON(o.last) }}, nil
	}
	if err := o.call.print(&o.text, o.last); err != nil {
		return result.Result{}, err
	}
	return value.OfBytes(bytes.TrimSuffix(o.text.Bytes(), []byte("\n"))).Result(), nil
}
