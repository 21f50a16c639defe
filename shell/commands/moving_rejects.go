package commands

import (
	"fmt"
	"io"
	"os"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
)

// rejectsFile is --rejects. What an earlier run left in it can be the only copy of those records, so it stays until this run writes.
type rejectsFile struct {
	scope   files.Scope
	name    string
	file    *os.File
	earlier bool
}

// openRejects opens --rejects, if it was given. It takes no file but earlier rejects, so that a slip destroys nothing.
func (m *move) openRejects() (err error) {
	c := m.call
	if !c.Has(rejectsOption.Name) {
		return nil
	}
	r, flags := &rejectsFile{scope: c.Files(), name: c.Text(rejectsOption.Name)}, os.O_RDWR|os.O_CREATE
	if c.Caller().Tool && !c.Approved() {
		flags |= os.O_EXCL
	}
	if r.file, err = r.scope.OpenFile(r.name, flags, dataFileMode); err != nil {
		return err
	}
	m.rejects, m.Rejects, m.closers = r, r, append(m.closers, func() error { return r.file.Close() })
	info, err := r.file.Stat()
	if r.earlier = err == nil && files.IsRegular(info) && info.Size() > 0; !r.earlier {
		return err
	}
	switch start, _ := io.ReadAll(io.LimitReader(r.file, int64(len(transfer.RejectsPrefix)))); {
	case string(start) != transfer.RejectsPrefix:
		return fmt.Errorf("%s exists and does not hold rejects; name another file for --rejects", r.name)
	case c.Bool(dryRunOption.Name):
		return shell.Usagef("%s holds earlier rejects, which a dry run does not replace; remove it, or name another file for --rejects", r.name)
	case isStandardInput(c, info):
		return shell.Usagef("%s is also the standard input; name another file for --rejects", r.name)
	}
	return nil
}

func isStandardInput(c *shell.Call, file os.FileInfo) bool {
	if c.Console() == nil {
		return false
	}
	in, _ := c.Console().In.(*os.File)
	info, err := in.Stat()
	return err == nil && os.SameFile(info, file)
}

// begin puts an empty file in the place of earlier rejects. A program that is still reading those can finish.
func (r *rejectsFile) begin() error {
	if r == nil || !r.earlier {
		return nil
	}
	r.earlier = false
	_ = r.file.Close() // It has only been read.
	err := files.Write(r.scope, r.name, nil, dataFileMode)
	if err == nil {
		r.file, err = r.scope.OpenFile(r.name, os.O_WRONLY, 0)
	}
	return err
}

func (r *rejectsFile) Write(lines []byte) (int, error) {
	if err := r.begin(); err != nil {
		return 0, err
	}
	return r.file.Write(lines)
}
