//! What every extractor must do, and how little is bound again after an edit.

use std::collections::BTreeSet;
use std::fs;

use cfdb_extract::conformance::{Edit, Sample, Suite};

use crate::support::Workspace;

const SAMPLE: &str = r#"
//- go.mod
module example.com/shop
require example.invalid/kit v1.0.0
require github.com/gin-gonic/gin v0.0.0
//- vendor/modules.txt
# example.invalid/kit v1.0.0
//- vendor/example.invalid/kit/kit.go
package kit
import "time"
func Started() time.Time { return time.Now() }
//- core/clock.go
// Package core tells the time.
package core

import (
    "fmt"
    stamps "time"
)

const Zone = "UTC"
const (
    Early Phase = iota
    Late
)
type Phase int
type Clock interface {
    Now() stamps.Time
}
type Box[T any] struct {
    Value T `json:"value"`
}
var Default = NewFrozen()
func (p Phase) String() string { return fmt.Sprint(int(p)) }
func (b Box[T]) Get() T { return b.Value }
func Now(zone string) stamps.Time {
    return Default.Now() // TODO: use the zone
}
//- core/frozen.go
package core
import "time"
type Frozen struct{ at time.Time }
func NewFrozen() *Frozen { return &Frozen{at: time.Unix(0, 0)} }
func (f *Frozen) Now() time.Time { return f.at }
//- core/zone_linux.go
package core
func local() string { return "linux" }
//- core/zone_windows.go
package core
func local() string { return "windows" }
//- core/clock_test.go
package core_test
import (
    "testing"
    . "example.com/shop/core"
)
func TestNow(t *testing.T) {
    t.Run("late", func(t *testing.T) { t.Log(Now(Zone), Late.String()) })
}
//- cmd/shop/main.go
package main
import (
    "example.com/shop/core"
    "example.invalid/kit"
    "github.com/gin-gonic/gin"
)
type wrapped struct{ core.Clock }
func main() {
    router := gin.Default()
    router.GET("/now", func(c *gin.Context) {
        c.JSON(200, core.Now(core.Zone).Sub(kit.Started()))
    })
    box := core.Box[wrapped]{}
    for i := 0; i < 2; i++ {
        box.Get().Now().Unix()
    }
    core.Default.Now()
}
"#;

const EDITS: &[Edit<'_>] = &[
    Edit::Replace("core/clock.go", "func Now", "func Today"),
    Edit::Replace("core/clock.go", "\"UTC\"", "\"CET\""),
    Edit::Replace("core/clock.go", "stamps \"time\"", "stamps \"example.invalid/kit\""),
    Edit::Replace("core/clock.go", "Early Phase", "Early"),
    Edit::Replace("core/clock.go", "zone string", "place string"),
    Edit::Replace("core/frozen.go", "NewFrozen() *Frozen", "NewFrozen() Clock"),
    Edit::Replace("core/frozen.go", "Now() time.Time", "Now() int"),
    Edit::Replace("core/frozen.go", "package core", "package other"),
    Edit::Replace("go.mod", "example.com/shop", "example.com/store"),
    Edit::Replace("vendor/example.invalid/kit/kit.go", "time.Time", "error"),
    Edit::Write("core/twin_js.go", "package core\nfunc Now() {}\ntype Phase struct{}\n"),
    Edit::Write("core/more.go", "package core\nfunc (Phase) Error() string { return \"\" }\n"),
    Edit::Write("core/go.mod", "module example.com/core\n"),
    Edit::Delete("core/zone_linux.go"),
    Edit::Delete("core/frozen.go"),
    Edit::Delete("vendor/modules.txt"),
];

fn suite() -> Suite {
    Suite { extract: cfdb_go::extract_shards, sample: Sample::parse(SAMPLE) }
}

#[test]
fn fresh_facts_conform() {
    suite().check_fresh();
}

#[test]
fn cached_facts_equal_fresh_ones() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap());
    suite().check_incremental(EDITS, 0..rounds);
}

#[test]
fn an_edit_binds_again_only_the_files_that_use_what_changed() {
    let workspace = Workspace::new(SAMPLE);
    let cache = workspace.root.with_file_name("cache");
    let bindings = || {
        workspace.extract(Some(&cache));
        let entries = cache.join("go").read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path());
        BTreeSet::from_iter(
            entries.filter(|path| path.extension() == Some("bindings")).map(|path| fs::read(path).unwrap()),
        )
    };
    let (mut before, mut text) = (bindings(), workspace.sample.files["core/frozen.go"].clone());
    for (old, new, files) in [
        ("return f.at", "return f.at.Add(1)", 1),
        ("import \"time\"", "import (\"os\"; \"time\")\nvar unrelated = os.Args", 1),
        ("NewFrozen() *Frozen", "NewFrozen() Clock", 3),
    ] {
        text = text.replace(old, new);
        workspace.write("core/frozen.go", &text);
        let after = bindings();
        assert_eq!(after.difference(&before).count(), files, "after `{new}`");
        before = after;
    }
}
