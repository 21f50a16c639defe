package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkg/browser"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareTheme) }

func declareTheme(*Services) shell.Command {
	return shell.Command{
		Name:    "theme",
		Group:   shell.Utilities,
		Summary: "Choose and edit the shell's colours.",
		Help:    "Your own themes are TOML files in ~/.cosmosdbshell/themes. A choice lasts for the session; to keep it, set COSMOSDB_SHELL_THEME.",
		Examples: []shell.Example{
			{Line: "theme list"},
			{Line: "theme use light"},
			{Line: "theme save mine mine.toml; theme validate mine.toml", Note: "A file to start from."},
		},
		Args: []shell.Param{
			{Name: "action", Default: "current", Help: "What to do.", Choices: []shell.Choice{
				{Name: "current", Help: "Name the theme in use."},
				{Name: "list", Help: "List the themes."},
				{Name: "show", Help: "Show a theme's colours."},
				{Name: "use", Aliases: []string{"set"}, Help: "Switch to a theme.", Effect: shell.Local},
				{Name: "load", Help: "Switch to the theme in a file.", Effect: shell.Local},
				{Name: "validate", Help: "Check a file, or a folder of them."},
				{Name: "save", Help: "Write the theme in use under a name.", Effect: shell.Local},
				{Name: "edit", Help: "Open a theme in the editor, then use it.", Effect: shell.Local},
				{Name: "open", Help: "Open the folder of themes."},
				{Name: "reload", Help: "Read the files again.", Effect: shell.Local},
			}},
			{Name: "name", Help: "A theme, or a file.", Complete: shell.FileName},
			{Name: "path", Help: "Where to save.", Complete: shell.FileName},
		},
		Options: []shell.Param{
			{Name: "force", Aliases: []string{"f"}, Kind: shell.Bool, Help: "Overwrite a file, or edit a copy of a built-in theme."},
			{Name: "strict", Kind: shell.Bool, Help: "Let warnings fail validate."},
		},
		TerminalOnly: onlyAtTerminal,
		Run:          runTheme,
	}
}

type themeCall struct {
	*shell.Call
	library *theme.Library
	name    string
}

func runTheme(ctx context.Context, c *shell.Call) (result.Result, error) {
	t := themeCall{c, &c.Console().Themes, c.Text("name")}
	action := c.Text("action")
	if t.name == "" && (action == "use" || action == "load" || action == "save") {
		return result.Result{}, shell.Usagef("theme %s needs a name; see 'theme list'", action)
	}
	switch action {
	case "list":
		return t.list()
	case "show":
		return t.show()
	case "use":
		if err := t.library.Use(t.name); err != nil {
			return result.Result{}, err
		}
		return t.using("applied"), nil
	case "load":
		return t.load(t.file(), "loaded")
	case "validate":
		return t.validate()
	case "save":
		return t.save(t.library.Active(), t.name, c.Text("path"), c.Bool("force"))
	case "edit":
		return t.edit(ctx)
	case "open":
		return t.open()
	case "reload":
		t.all()
		if path := t.library.Active().Path; path != "" {
			return t.load(path, "reloaded")
		}
		err := t.library.Use(t.library.Active().Name)
		return t.using("reloaded"), err
	}
	return t.using("active"), nil
}

func themeResult(id, verb string) result.Result { return verdict("theme", id, verb, true) }

func (t themeCall) using(verb string) result.Result {
	name := t.library.Active().Name
	return themeResult(name, verb).Saying("The theme is %s.", name)
}

// file returns the path that was given, or else that of the user's theme of this name.
func (t themeCall) file() string {
	given := cmp.Or(t.Text("path"), t.name)
	if _, err := os.Stat(given); err == nil || strings.ContainsAny(given, `./\`) {
		return given
	}
	return filepath.Join(t.library.Dir(), given+".toml")
}

func (t themeCall) all() []*theme.Theme {
	themes, faults := t.library.All()
	for _, fault := range faults {
		t.Warnf("%v", fault)
	}
	return themes
}

func (t themeCall) list() (result.Result, error) {
	type entry struct {
		Name        string  `json:"name"`
		Active      bool    `json:"active"`
		Description string  `json:"description"`
		Path        *string `json:"path"`
	}
	var entries []entry
	var rows [][]result.Span
	for _, found := range t.all() {
		active, mark := found.Name == t.library.Active().Name, ""
		if active {
			mark = "*"
		}
		entries = append(entries, entry{found.Name, active, found.Description, orNull(found.Path)})
		rows = append(rows, []result.Span{result.Good.Span(mark), result.Command.Span(found.Name), result.Plain.Span(cmp.Or(found.Description, found.Path))})
	}
	return drawnList("theme", entries, func(canvas result.Canvas, _ []entry) { canvas.Table(nil, rows) })
}

func (t themeCall) show() (result.Result, error) {
	shown, err := t.library.Find(cmp.Or(t.name, t.library.Active().Name))
	if err != nil {
		return result.Result{}, err
	}
	preview := themeResult(shown.Name, "previewed")
	preview.View = func(canvas result.Canvas) {
		canvas = render.Recolour(canvas, shown)
		var rows [][]result.Span
		for _, slot := range shown.Slots() {
			rows = append(rows, []result.Span{theme.StyleOf(slot).Span(string(slot)), result.Plain.Span(shown.Look(slot))})
		}
		canvas.Table(nil, rows)
		canvas.JSON([]byte(`{"id":"sample","total":12.5,"tags":[true,null]}`))
	}
	return preview, nil
}

func (t themeCall) read(path string) (_ *theme.Theme, warned bool, err error) {
	read, warnings, err := t.library.Read(path)
	for _, warning := range warnings {
		t.Warnf("%s: %s", path, warning)
	}
	return read, warnings != nil, err
}

func (t themeCall) load(path, verb string) (result.Result, error) {
	loaded, _, err := t.read(path)
	if err != nil {
		return result.Result{}, err
	}
	t.library.Adopt(loaded)
	return t.using(verb), nil
}

func (t themeCall) validate() (result.Result, error) {
	target := t.library.Dir()
	paths := theme.Files(target)
	if t.name != "" {
		target = t.file()
		paths = []string{target}
		if info, err := os.Stat(target); err == nil && info.IsDir() {
			paths = theme.Files(target)
		}
	}
	var faults []error
	for _, path := range paths {
		read, warned, err := t.read(path)
		if err == nil && warned && t.Bool("strict") {
			err = fmt.Errorf("%s has warnings; mend them, or leave out --strict", path)
		} else if err == nil && path == target {
			target = read.Name
		}
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return result.Result{}, err
	}
	return themeResult(target, "valid").Saying("Checked %s; no errors.", render.Count(len(paths), "theme")), nil
}

func (t themeCall) save(saved *theme.Theme, name, path string, overwrite bool) (result.Result, error) {
	if strings.ContainsAny(name, `/\`) {
		return result.Result{}, shell.Usagef("a theme's name has no slashes; give the path after the name")
	}
	path = cmp.Or(path, filepath.Join(t.library.Dir(), name+".toml"))
	if _, err := os.Stat(path); err == nil && !overwrite {
		return result.Result{}, fmt.Errorf("%s exists; add --force to overwrite it", path)
	}
	text, err := saved.TOML(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = files.Write(t.Files(), path, text, 0o644)
	}
	if err != nil {
		return result.Result{}, err
	}
	return themeResult(name, "saved").Saying("Saved %s.", path), nil
}

func (t themeCall) edit(ctx context.Context) (result.Result, error) {
	if !t.Interactive() {
		return result.Result{}, errors.New("theme edit needs a terminal; change the file in any editor, then run theme load")
	}
	t.name = cmp.Or(t.name, t.library.Active().Name)
	path := t.file()
	switch known, err := t.library.Find(t.name); {
	case err != nil: // The name may be a path, or a file that needs mending.
		if _, missing := os.Stat(path); missing != nil {
			return result.Result{}, err
		}
	case known.Path != "":
		path = known.Path
	case !t.Bool("force"):
		return result.Result{}, fmt.Errorf("%s is built in; add --force to edit a copy of it", known.Name)
	default:
		if _, err := t.save(known, known.Name, path, false); err != nil {
			return result.Result{}, err
		}
	}
	if err := openEditor(ctx, t.Call, path); err != nil {
		return result.Result{}, err
	}
	return t.load(path, "edited")
}

func (t themeCall) open() (result.Result, error) {
	dir := t.library.Dir()
	if !t.Interactive() {
		return result.Result{}, fmt.Errorf("theme open needs a terminal; the folder is %s", dir)
	}
	if err := cmp.Or(os.MkdirAll(dir, 0o755), browser.OpenFile(dir)); err != nil {
		return result.Result{}, fmt.Errorf("cannot open %s: %w", dir, err)
	}
	return themeResult(dir, "opened").Saying("Opened %s.", dir), nil
}
