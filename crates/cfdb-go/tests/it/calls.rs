//! What each call is bound to.

use crate::support::{Graph, check_calls};

#[test]
fn a_function_is_found_however_it_is_spelt() {
    check_calls(
        r#"
//- core/clock.go
package core
func Now() int { return 0 }
type Frozen struct{}
func (Frozen) Now() int { return Now() } // calls m/core.Now
//- timeutil/other.go
package core
func Now() int { return 1 }
//- use/a.go
package use
import (
    "m/core"
    clock "m/core"
)
var started = core.Now() // calls m/core.Now
var _ = map[string]int{"boot": clock.Now()} // calls m/core.Now
func init() { go core.Now() } // calls m/core.Now
func init() { defer (core.Now)() } // calls m/core.Now
func apply(read func() int) int { return read() } // calls -
func f() *int {
    apply(core.Now) // calls m/use.apply, m/core.Now
    core.
        Now() // calls m/core.Now
    {
        core := core.Frozen{}
        core.Now() // calls m/core.Frozen.Now
    }
    return new(core.Now()) // calls builtin.new, m/core.Now
}
//- use/dot.go
package use
import . "m/core"
func g() int {
    Now() // calls m/core.Now
    Now := f
    return *Now() // calls -
}
//- use/folder.go
package use
import "m/timeutil"
var other = core.Now() // calls m/timeutil.Now
"#,
    );
}

#[test]
fn a_method_is_found_through_the_type_of_any_expression() {
    check_calls(
        r#"package m
type T struct{ next *T; all []T; byName map[string]*T; ready chan T; make func() (T, error) }
func (t *T) Go() *T { return t }
type List []T
type Celsius float64
func (Celsius) Show() {}
const (
    Cold Celsius = iota
    Warm
)
var shared, failure = T{}.make()
func f(t T, list List, value any, rest ...*T) (result *T) {
    t.next.Go().Go() // calls m.T.Go, m.T.Go
    t.all[1:][0].Go() // calls m.T.Go
    if found, ok := t.byName["a"]; ok { found.Go() } // calls m.T.Go
    for _, each := range list { each.Go() } // calls m.T.Go
    for each := range t.ready { each.Go() } // calls m.T.Go
    select { case got := <-t.ready: got.Go() } // calls m.T.Go
    made, _ := t.make() // calls -
    made.Go() // calls m.T.Go
    shared.Go(); result.Go(); rest[0].Go() // calls m.T.Go, m.T.Go, m.T.Go
    failure.Error() // calls builtin.error.Error
    value.(*T).Go() // calls m.T.Go
    switch v := value.(type) {
    case *T: v.Go() // calls m.T.Go
    case Celsius: v.Show() // calls m.Celsius.Show
    }
    (2 * Warm).Show(); Celsius(1).Show() // calls m.Celsius.Show, m.Celsius.Show
    (*T).Go(&t).Go() // calls m.T.Go, m.T.Go
    bound := t.Go // calls m.T.Go
    bound().Go() // calls -, m.T.Go
    append(make(List, 0), t)[0].Go() // calls builtin.append, builtin.make, m.T.Go
    func() *T { return nil }().Go() // calls -, m.T.Go
    type local struct{ *T }
    local{}.Go() // calls m.T.Go
    []struct{ in T }{{}}[0].in.Go() // calls m.T.Go
    return
}
"#,
    );
}

#[test]
fn embedding_promotes_the_nearest_member() {
    check_calls(
        r#"package m
import ("bufio"; "io"; "os"; "sync"; "testing")
type Deep struct{}
func (Deep) A() {}
func (Deep) B() {}
type Middle struct{ *Deep }
func (Middle) A() {}
type Namer interface{ Name() string }
type Both interface{ Namer; io.Closer }
type Outer struct{ Middle; sync.Mutex; Namer }
type Renamed Outer
type Same = Outer
func (Outer) Own() {}
func f(o Outer, r Renamed, s *Same, b Both, t *testing.T, rw *bufio.ReadWriter, c io.ReadCloser, info os.FileInfo) {
    o.A(); o.B(); o.Deep.A() // calls m.Middle.A, m.Deep.B, m.Deep.A
    o.Lock(); o.Name() // calls sync.Mutex.Lock, m.Namer.Name
    r.B(); s.Own() // calls m.Deep.B, m.Outer.Own
    b.Name(); b.Close() // calls m.Namer.Name, io.Closer.Close
    t.Log() // calls testing.T.Log
    rw.Flush() // calls bufio.ReadWriter.Flush bufio.Writer.Flush
    c.Close() // calls io.Closer.Close io.ReadCloser.Close
    info.ModTime().Unix() // calls io/fs.FileInfo.ModTime, time.Time.Unix
    any(o).(interface{ Extra() }).Extra() // calls m.f.Extra
}
"#,
    );
}

#[test]
fn type_arguments_are_inferred() {
    check_calls(
        r#"package m
import ("iter"; "maps"; "slices"; "sync/atomic")
type T struct{}
func (T) Go() {}
type Goer interface{ Go() }
type Box[V any] struct{ value V }
func (b *Box[W]) Get() W { return b.value }
type Set[K comparable] = map[K]bool
type Runner[G Goer] struct{ g G }
func (r Runner[H]) Run() { r.g.Go() } // calls m.Goer.Go
func Map[A, B any](all []A, f func(A) B) []B { return nil }
func First[S ~[]E, E any](s S) E { return s[0] }
func New[V any, P interface{ *V }]() P { return nil }
func Each() iter.Seq2[int, T] { return nil }
type List []T
func f(box Box[T], list List, set Set[T], p *atomic.Pointer[T], byName map[string]T) {
    box.Get().Go() // calls m.Box.Get, m.T.Go
    Map([]int{}, func(int) T { return T{} })[0].Go() // calls m.Map, m.T.Go
    Map[int, T](nil, nil)[0].Go() // calls m.Map, m.T.Go
    First(list).Go() // calls m.First, m.T.Go
    New[T]().Go() // calls m.New, m.T.Go
    for key := range set { key.Go() } // calls m.T.Go
    for _, each := range Each() { each.Go() } // calls m.Each, m.T.Go
    p.Load().Go() // calls sync/atomic.Pointer.Load, m.T.Go
    slices.Collect(maps.Values(byName))[0].Go() // calls slices.Collect, maps.Values, m.T.Go
    first := First[List] // calls m.First
    _ = first
}
"#,
    );
}

#[test]
fn a_name_is_bound_in_every_build_that_has_its_user() {
    check_calls(
        r#"
//- poll_linux.go
package m
import "bytes"
type epoll struct{}
func (epoll) Close() {}
func open() epoll { return epoll{} }
type buffer = bytes.Buffer
func newBuffer() *buffer
func onLinux() { open().Close() } // calls m.open, m.epoll.Close
//- poll_other.go
//go:build !linux && (darwin || windows)

package m
type kqueue struct{}
func (kqueue) Close() {}
func open() kqueue { return kqueue{} }
type buffer struct{}
func (buffer) Len() int
func newBuffer() *buffer
//- old.go
// +build darwin,amd64

package m
func onMac() { open().Close() } // calls m.open, m.kqueue.Close
//- all.go
package m
func anywhere() { open().Close() } // calls m.open, m.epoll.Close m.kqueue.Close
var size = newBuffer().Len() // calls m.newBuffer, bytes.Buffer.Len m.buffer.Len
//- gen.go
//go:build ignore

package main
func main() { anywhere() } // calls ?
//- export_test.go
package m
func Exposed() {}
//- outside_test.go
package m_test
import "m"
func helper() { m.Exposed() } // calls m.Exposed
"#,
    );
}

#[test]
fn what_an_absent_dependency_hands_out_is_not_the_workspaces() {
    let graph = Graph::of(
        r#"
//- go.mod
module m
require example.invalid/lib/v2 v2.0.0
//- a.go
package m
import ("example.invalid/lib/v2"; "example.invalid/unlisted"; "m/generated"; "C")
type T struct{ lib.Base }
func f(db *lib.DB, t T) {
    lib.Open("a").Run() // calls example.invalid/lib/v2.Open, ?example.invalid/lib/v2.*.Run
    lib.Must(t).Run() // calls example.invalid/lib/v2.Must, ?
    db.Close() // calls example.invalid/lib/v2.DB.Close?
    t.Promoted() // calls example.invalid/lib/v2.Base.Promoted?
    _ = []any{lib.Value, lib.ErrGone} // calls example.invalid/lib/v2.Value
    _ = lib.Options{Limit: 1} // refers example.invalid/lib/v2.Options, example.invalid/lib/v2.Options.Limit?
    unlisted.Do().Run() // calls example.invalid/unlisted.Do?, ?
    generated.New().Run() // calls ?m/generated.New, ?
    C.free(nil) // calls C.free
}
"#,
    );
    graph.check_uses("calls");
    graph.check_uses("refers");
}
