//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPromptCompletes(t *testing.T) {
	p := inShop(t)
	p.types("mkd\t", "> mkdb ‸")
	p.startsAfresh()

	p.types("cd /s\t", "> cd /shop/‸")
	p.types("\t", "> cd /shop/o‸\noffers  orders\n")
	p.types("\t", "> cd /shop/offers‸")
	p.types("\t", "> cd /shop/orders‸")
	p.types(backTab, "> cd /shop/offers‸")
	p.types(esc)
	p.seesOnly(shopPrompt + "cd /shop/o‸")
	p.startsAfresh()

	p.types("select c.\t", "shipTo  object", "total   number")
	p.types("s")
	p.seesOnly(shopPrompt+"select c.s‸", strings.Repeat(" ", 30)+"shipTo  object")
	p.types("\t.\t", "c.shipTo.city‸")
	p.types(", upp\t", "UPPER(‸\nUPPER(text)")
	p.types("c.id) f\t", "FROM ‸")
	p.types("c\r", "Oslo", "1 row · ")
}

func TestPromptHighlights(t *testing.T) {
	p := inShop(t, "NO_COLOR=")
	output := p.types(`query "SELECT 12 FROM c" --max`, "--max‸").Output
	for _, word := range []string{"query", "SELECT", "12", "--max"} {
		if !strings.Contains(output, "m"+word+"\x1b[0m") {
			t.Errorf("%s has no colour of its own", word)
		}
	}
	p.types(ctrlU+"echo suggested\r", "\nsuggested\n"+shopPrompt+"‸")
	p.types("echo s", "echo s‸uggested")
	p.types(ctrlE, "echo suggested‸")
}

func TestPromptKeys(t *testing.T) {
	p := inShop(t)
	p.types(deleteKey+"a"+ctrlT, "> a‸") // Either would end readline.
	p.types(" b c"+ctrlW, "> a b ‸")
	p.types(left+left+ctrlK, "> a ‸\n")
	p.types(ctrlA+ctrlY, "> b ‸a\n")
	p.types(ctrlD, "> b ‸\n")
	p.types(esc, shopPrompt+"‸\n")
	p.types("日本🙂語"+left+left, "> 日本‸🙂語\n")
	p.types(deleteKey+"é", "> 日本é‸語\n")
	p.types(ctrlU, "> ‸語\n")
}

func TestPromptTakesSeveralLines(t *testing.T) {
	p := inShop(t)
	p.startsAfresh()
	p.types("mkitem {\r\tid: 'tabbed'}", "...     id: 'tabbed'}‸")
	p.types(ctrlU)
	p.types("select value c.id from c --max 1 | jq '.values | length'\r", "\n1\n", shopPrompt+"‸")
	p.startsAfresh()
	p.types("if true {\recho one\r")
	p.seesOnly(shopPrompt+"if true {", "                 ... echo one", "                 ... ‸")
	p.types(up+ctrlE+" two"+down+"}\r", "... }\none two\n"+shopPrompt+"‸")
	p.types(ctrlL + up)
	p.seesOnly(shopPrompt+"if true {", "                 ... echo one two", "                 ... }‸")
	p.startsAfresh()

	p.types("SELECT c.total\r", "... ‸")
	p.types("FROM c\x1b\rWHERE c.id = '1'\r", "total\n", "1 row · ")
	p.types("echo a \\\r", "... ‸")
	p.types("b\r", "\na b\n"+shopPrompt+"‸") // Until the prompt is back, the terminal itself would take the Ctrl+D.
	p.types("echo 'never\r"+ctrlD, "... ^C\n"+shopPrompt+"‸")
}

func TestPromptTakesAPaste(t *testing.T) {
	p := inShop(t)
	p.startsAfresh()
	p.types(pasted("echo one\r\techo \x1b[2Jtwo\r"))
	p.seesOnly(shopPrompt+"echo one", "                 ...     echo [2Jtwo‸")
	p.startsAfresh()

	var document strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&document, "\t\"p%d\": \"some text in line %[1]d\",\r\n", i)
	}
	p.types("mkitem '"+pasted("{\r\n"+document.String()+`"id": "long"}`), `"p19999"`, `"id": "long"}‸`)
	p.types("'\r", "RU · ", shopPrompt+"‸")
	p.types("SELECT VALUE c.p12345 FROM c\r", "some text in line 12345")
}

func TestPromptSearchesTheHistory(t *testing.T) {
	p := inShop(t)
	for _, word := range []string{"apple", "banana", "apricot"} {
		p.types("echo "+word+"\r", "\n"+word+"\n"+shopPrompt+"‸")
	}
	p.types("draft"+ctrlR+"AP", "> echo apricot‸\nreverse search: AP")
	p.types(ctrlR, "> echo apple‸")
	p.types(ctrlR, "no match")
	p.types(ctrlS, "> echo apricot‸\nforward search: AP")
	p.types(ctrlG, "> draft‸")
	p.types(ctrlU+ctrlR+"ban\r"+"s", "> echo bananas‸")
	p.types(ctrlU+"echo b"+up, "> echo banana‸")
	p.types(down, "> echo b‸")
	p.types(ctrlU+"history APR\r", "3  echo apricot\n4  history APR\n")
}

func TestPromptShowsTheState(t *testing.T) {
	p := inShop(t)
	p.types("batch begin --pk 1\r", "memory:/shop/orders [batch:0]> ‸")
	p.types("disconnect\r", "disconnected> ‸")
	sitAt(t, command(t, "--connect", "memory", "--read-only")).sees("memory:/ [read-only]> ‸")
}

func TestPromptEscapesStoredText(t *testing.T) {
	p := inShop(t)
	p.types(`mkitem '{"id":"2","\u001b]0;owned\u0007":1}'; mkcon "o\u202e" /id; cd "../o\u202e"`+"\r", `/shop/o\u202e> ‸`)
	p.types("cd ../orders\r", "\n"+shopPrompt+"‸")
	p.types("SELECT c.\t", `\u001b]0;owned\u0007  number`)
	if output := p.types("\t", `c["\u001b]0;owned\u0007"]‸`).Output; strings.Contains(output, "\x1b]") || strings.Contains(output, "\u202e") {
		t.Errorf("stored text reached the terminal as it is: %q", output)
	}
}

func TestPromptExplainsAnEmptyListing(t *testing.T) {
	p := inShop(t)
	p.types("ls /shop\r", "ls takes a pattern, not a path")
	p.types("mkcon byKey /pk; ls 1 --container byKey\r", "No item's partition key, /pk, matches")
}

func TestPromptSaysThatFromChoosesNoContainer(t *testing.T) {
	p := inShop(t)
	if screen := p.types("SELECT orders.id FROM orders;\r", "1 row · "); strings.Contains(screen.Text, "This reads") {
		t.Errorf("the container's own name was explained:\n%s", screen.Text)
	}
	p.types("SELECT offers.id FROM offers;\r", "This reads /shop/orders")
}

func TestPromptAsks(t *testing.T) {
	p := inShop(t)
	p.types("rmcon offers\r", "[y/N] ‸")
	p.types("\r", "[y/N]\n", shopPrompt+"‸")
	p.types("rmcon offers; echo going on\r", "[y/N] ‸")
	if screen := p.types(ctrlC, "[y/N] ^C\n", shopPrompt+"‸"); strings.Contains(screen.Text, "\ngoing on") {
		t.Errorf("the line went on after Ctrl+C:\n%s", screen.Text)
	}
	p.types("rmcon offers\r", "[y/N] ‸")
	p.types("y\r", "[y/N] y\n", shopPrompt+"‸")
	p.types("cd ../offers\r", "error")
}

func TestPromptLendsTheTerminalToAnEditor(t *testing.T) {
	editor := filepath.Join(t.TempDir(), "an editor")
	if err := os.WriteFile(editor, []byte("echo editing; read -r city; sed \"s/Oslo/$city/\" \"$1\" >\"$1.new\"; mv \"$1.new\" \"$1\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p := inShop(t, "VISUAL=sh '"+editor+"'")
	p.types(`edit 1 '"1"'`+"\r", "editing\n‸")
	p.types("Bergen\r", shopPrompt+"‸")
	p.types("SELECT VALUE UPPER(c.shipTo.city) FROM c\r", "BERGEN")
}

func TestPromptOnADumbTerminal(t *testing.T) {
	p := inShop(t, "TERM=dumb")
	if output := p.types("echo plain\r", "\nplain\n"+shopPrompt+"‸").Output; strings.Contains(output, "\x1b") {
		t.Errorf("it got an escape sequence: %q", output)
	}
}
