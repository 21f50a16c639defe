package commands

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareDir) }

// The most files that dir lists.
const (
	maxDirEntries     = 1_000_000
	maxToolDirEntries = 1000
)

func declareDir(*Services) shell.Command {
	return shell.Command{
		Name:    "dir",
		Group:   shell.Utilities,
		Summary: "List local files.",
		Examples: []shell.Example{
			{Line: "dir"},
			{Line: `for $script in (dir "*.csh") { echo $script.name }`},
		},
		Args: []shell.Param{{Name: "filter", Help: "A folder, or a pattern with * and ?.", Complete: shell.FileName}},
		Options: []shell.Param{
			{Name: "directory", Aliases: []string{"d"}, Help: "Folder to list.", Complete: shell.FileName},
			{Name: "recursive", Aliases: []string{"r"}, Kind: shell.Bool, Help: "Look in subfolders too."},
			{Name: "list", Aliases: []string{"l"}, Kind: shell.Bool, Help: "Print names only."},
		},
		Needs: shell.GrantFiles,
		Run:   runDir,
	}
}

type dirEntry struct {
	Name         string    `json:"name"`
	Path         string    `json:"path"`
	IsDirectory  bool      `json:"isDirectory"`
	Size         *int64    `json:"size"`
	LastModified time.Time `json:"lastModified"`
}

// dirWalk gathers the entries whose names match.
type dirWalk struct {
	call    *shell.Call
	pattern pattern
	most    int
	entries []dirEntry
}

var errDirFull = errors.New("too many files")

func runDir(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	root, glob := c.Text("filter"), ""
	if !filepath.IsAbs(root) {
		root = filepath.Join(c.Text("directory"), root)
	}
	if info, err := c.Files().Stat(cmp.Or(root, ".")); c.Text("filter") != "" && (err != nil || !info.IsDir()) {
		root, glob = filepath.Split(root)
	}
	root = filepath.Clean(root)
	walk := dirWalk{call: c, pattern: newPattern(cmp.Or(glob, "*")), most: maxToolDirEntries}
	if !c.Caller().Tool {
		walk.most = maxDirEntries
		if root, err = filepath.Abs(root); err != nil {
			return result.Result{}, err
		}
	}
	if err := walk.visit(ctx, root); errors.Is(err, errDirFull) {
		c.Warnf("only the first %d files are listed; narrow the filter", walk.most)
	} else if err != nil {
		return result.Result{}, err
	}
	return drawnList("file", walk.entries, func(canvas result.Canvas, entries []dirEntry) { drawDir(canvas, root, entries, c.Bool("list")) })
}

func (w *dirWalk) visit(ctx context.Context, dir string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	found, err := w.call.Files().ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range found {
		path := filepath.Join(dir, entry.Name())
		if err := w.add(path, entry); err != nil {
			return err
		}
		if !entry.IsDir() || !w.call.Bool("recursive") {
			continue
		}
		if err := w.visit(ctx, path); errors.Is(err, fs.ErrPermission) {
			w.call.Warnf("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (w *dirWalk) add(path string, entry fs.DirEntry) error {
	if !w.pattern.matches(entry.Name()) {
		return nil
	}
	if len(w.entries) == w.most {
		return errDirFull
	}
	listed := dirEntry{Name: entry.Name(), Path: path}
	if info, err := w.call.Files().Stat(path); err == nil { // A link may lead nowhere.
		listed.IsDirectory, listed.LastModified = info.IsDir(), info.ModTime().Truncate(time.Second)
		if !info.IsDir() {
			listed.Size = new(info.Size())
		}
	}
	w.entries = append(w.entries, listed)
	return nil
}

func drawDir(canvas result.Canvas, root string, entries []dirEntry, namesOnly bool) {
	if len(entries) == 0 {
		canvas.Line(result.Muted.Span("No such files in " + root + "."))
	}
	rows := make([][]result.Span, len(entries))
	for i, entry := range entries {
		relative, _ := filepath.Rel(root, entry.Path) // The path was made from root.
		name, size := result.Plain.Span(relative), ""
		if entry.IsDirectory {
			name = result.Directory.Span(relative + string(filepath.Separator))
		} else if entry.Size != nil {
			size = render.Count(*entry.Size, "")
		}
		rows[i] = []result.Span{name}
		if !namesOnly {
			rows[i] = []result.Span{result.Muted.Span(entry.LastModified.Format("2006-01-02 15:04")), result.Number.Span(size), name}
		}
	}
	canvas.Table(nil, rows)
}
