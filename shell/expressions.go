package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

func (f *frame) eval(x syntax.Expr) (v value.Value, err error) {
	switch x := x.(type) {
	case *syntax.Literal:
		if v = value.OfLiteral(x.Kind, x.Text); x.IsPadded() {
			v = v.Padded(x.In(f.source.Text))
		}
	case *syntax.Variable:
		v, err = f.read(x.Name)
	case *syntax.Binary:
		v, err = f.evalBinary(x)
	case *syntax.Paren:
		return f.eval(x.X)
	case *syntax.Unary:
		if v, err = f.eval(x.X); err == nil {
			v, err = value.Unary(x.Op, v)
		}
	case *syntax.Input:
		if f.input == nil {
			return v, f.at(x, errors.New("nothing is piped in here; put a command and | before it"))
		}
		v, err = f.input.value()
	case *syntax.Path:
		return f.evalPath(x)
	case *syntax.Template:
		v, err = f.evalTemplate(x)
	case *syntax.Capture:
		v, err = f.evalCapture(x)
	case *syntax.Array:
		v, err = f.evalArray(x)
	case *syntax.Object:
		v, err = f.evalObject(x)
	}
	if err != nil {
		return v, f.at(x, err)
	}
	return v, nil
}

func (f *frame) evalText(x syntax.Expr) (string, error) {
	if literal, isLiteral := x.(*syntax.Literal); isLiteral {
		if literal.Kind == syntax.Word {
			f.warnIfUnexpanded(literal.Text)
		}
		return literal.Text, nil
	}
	v, err := f.eval(x)
	return v.String(), err
}

// warnIfUnexpanded speaks up about a word such as out-$n.json, which stays as it is written.
func (f *frame) warnIfUnexpanded(word string) {
	_, name, found := strings.Cut(word, "$")
	if end := strings.IndexAny(name, "-./$[,:"); end >= 0 {
		name = name[:end]
	}
	if found && f.scope.find(name) != nil {
		f.voice.Warn(fmt.Sprintf(`$%s is not expanded inside a word; write $"…$($%[1]s)…" for its value, or quote the word to keep it`, name))
	}
}

func (f *frame) evalBinary(x *syntax.Binary) (value.Value, error) {
	left, err := f.eval(x.X)
	if err != nil {
		return left, err
	}
	if answer, decided, err := value.Decides(x.Op, left); decided {
		return answer, f.at(x.X, err)
	}
	right, err := f.eval(x.Y)
	if err != nil {
		return right, err
	}
	return value.Binary(x.Op, left, right)
}

func (f *frame) evalPath(x *syntax.Path) (value.Value, error) {
	v, err := f.eval(x.X)
	if err != nil {
		return v, err
	}
	for _, step := range x.Steps {
		key, err := f.eval(step)
		if err != nil {
			return v, err
		}
		if v, err = descend(v, key); err != nil {
			return v, f.at(step, err)
		}
	}
	return v, nil
}

// descend selects a property or an element. An index reaches into the values of a list.
func descend(v, key value.Value) (value.Value, error) {
	v, _ = v.Parsed() // Text that is not JSON is refused as text.
	if index, _ := key.Number(); index.Kind() == value.Int && v.List().Kind() == value.Array {
		element, found := v.List().At(index)
		if !found {
			return v, fmt.Errorf("the array has no index %s; indexes count from 0", index)
		}
		return element, nil
	}
	switch {
	case v.Kind() == value.Text:
		return v, errors.New(`this text is not JSON, so it has no parts; to put text after a variable, write $"$($name).txt"`)
	case v.Kind() != value.Object || key.Kind() != value.Text:
		return v, fmt.Errorf("%s has no part %s", v.Describe(), key.JSON())
	}
	member, found := v.Get(key.String())
	if !found {
		return v, fmt.Errorf("the object has no property %s; it has {%s}", key.JSON(), suggest.List(v.Keys()))
	}
	return member, nil
}

func (f *frame) evalTemplate(x *syntax.Template) (value.Value, error) {
	var joined value.TextBuilder
	for _, part := range x.Parts {
		text, err := f.evalText(part)
		if err == nil {
			err = joined.Add(text)
		}
		if err != nil {
			return value.Value{}, err
		}
	}
	return joined.Value(), nil
}

func (f *frame) evalCapture(x *syntax.Capture) (value.Value, error) {
	// The command around this one may want the input too, and rows can be read only once.
	if err := f.input.collect(); err != nil {
		return value.Value{}, err
	}
	last, err := f.capture(x.Stmt)
	if err != nil {
		return value.Value{}, err
	}
	return value.OfResult(last.Result)
}

// evalPart evaluates an element or a member, which would lose the zeros of 007 as a number and its sums as a string.
func (f *frame) evalPart(x syntax.Expr) (value.Value, error) {
	v, err := f.eval(x)
	if err == nil && v.IsPadded() {
		err = f.at(x, Usagef("a number in JSON has no leading zeros; quote %s to keep it as text, or write %s", v, v.JSON()))
	}
	return v, err
}

func (f *frame) evalArray(x *syntax.Array) (value.Value, error) {
	var array value.ArrayBuilder
	for _, element := range x.Elements {
		v, err := f.evalPart(element)
		if err == nil {
			err = array.Add(v)
		}
		if err != nil {
			return v, err
		}
	}
	return array.Value()
}

func (f *frame) evalObject(x *syntax.Object) (value.Value, error) {
	var object value.ObjectBuilder
	for _, member := range x.Members {
		name, err := f.evalText(member.Key)
		if err != nil {
			return value.Value{}, err
		}
		v, err := f.evalPart(member.Value)
		if err == nil {
			err = object.Set(name, v)
		}
		if err != nil {
			return v, err
		}
	}
	return object.Value()
}
