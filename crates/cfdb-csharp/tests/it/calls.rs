//! What calls are bound to.

use crate::support::check_calls;

#[test]
fn arguments_choose_the_overload() {
    check_calls(
        r#"class A {
    void F(int x) { }
    void F(long x) { }
    void F(string x) { }
    void F(object x) { }
    void F<T>(List<T> x) { }
    void F(int x, params int[] rest) { }
    void F(ref int x) { }
    void G(Func<int> f) { }
    void G(Func<string> f) { }
    void G(Action f) { }
    void Use(byte b, uint u, dynamic d, int i) {
        F(b); F(u); F(""); F(1.5); // calls A.F:2, A.F:3, A.F:4, A.F:5
        F(new List<int>()); F(1, 2); F(ref i); // calls A.F:6, System.Collections.Generic.List, A.F:7, A.F:8
        F(i + 1L); F(x: $"{i}"); // calls A.F:3, A.F:4
        G(() => 1); G(() => ""); G(() => { }); // calls A.G:9, A.G:10, A.G:11
        G(d); // calls A.G:10 A.G:11 A.G:9
    }
}"#,
    );
}

#[test]
fn types_flow_through_generics_lambdas_and_patterns() {
    check_calls(
        r#"class Line { public void Ship() { } public Line Next { get; set; } }
record Pair(Line First, int Count);
static class Lines { public static T Pick<T>(this IEnumerable<T> all) => default; }
class Use {
    async Task Run(List<Line> lines, Dictionary<string, Line> map, object any, Task<Line> later, Pair pair) {
        lines.Where(l => l != null).Select(l => l.Next).Pick().Ship(); // calls System.Linq.Enumerable.Where, System.Linq.Enumerable.Select, Lines.Pick, Line.Ship
        if (map.TryGetValue("", out var found)) found?.Next!.Ship(); // calls System.Collections.Generic.Dictionary.TryGetValue, Line.Ship
        if (any is Pair { First: var first, Count: > 1 }) first.Ship(); // calls Line.Ship
        (await later).Ship(); // calls Line.Ship
        var (line, _) = pair; line.Ship(); // calls Line.Ship
        var named = (item: line, 1); named.item.Ship(); new { line }.line.Ship(); // calls Line.Ship, Line.Ship
        foreach (var (_, value) in map)
            value.Ship(); // calls Line.Ship
        var query = from l in lines where l != null select l.Next;
        query.First().Ship(); // calls System.Linq.Enumerable.First, Line.Ship
        Action ship = line.Ship; ship(); // calls Line.Ship, -
        Line made = new(); // calls Line
    }
}"#,
    );
}

#[test]
fn members_are_found_as_the_compiler_finds_them() {
    check_calls(
        r#"using static System.Math;
interface IShape { void Draw(); }
class Shape : IShape { public virtual void Draw() { } public static Shape Make() => null; }
class Round : Shape { public override void Draw() => base.Draw(); } // calls Shape.Draw
class Money { public static Money operator +(Money a, Money b) => a; public int this[int at] => at; }
static class More { extension(Shape shape) { public int Area => 1; public void Fill() => shape.Draw(); } } // calls Shape.Draw
class Use(Round round) {
    Shape Shape { get; }
    void Run<T>(T any, Money money) where T : IShape {
        round.Draw(); any.Draw(); // calls Round.Draw, IShape.Draw
        Shape.Make(); Shape.Draw(); // calls Shape.Make, Shape.Draw
        _ = (money + money)[0]; // calls Money.op_Addition, Money.Item
        _ = Abs(DateTime.Now.Year); // calls System.Math.Abs, System.DateTime.Now, System.DateTime.Year
        _ = round.Area; round.Fill(); // calls More.Area, More.Fill
        _ = nameof(Shape.Make); // calls
    }
}"#,
    );
}

#[test]
fn what_a_package_declares_is_never_guessed() {
    check_calls(
        r#"//- A.cs
using Kit;
class Cart { public void Add() { } public Tint Color { get; set; } }
static class Carts { public static void Color(this Cart cart) { } }
class Use {
    void Run(dynamic any, Cart cart) {
        cart.Color(); // calls Carts.Color
        Maker.Open().Add(); // calls Kit.Maker.Open?, ?
        any.Add(); // calls ?
    }
}
//- B.cs
using Kit; using Other;
class Heir : Base { void Run() { Add(); Maker.Open(); } } // calls ?, ?
"#,
    );
}
