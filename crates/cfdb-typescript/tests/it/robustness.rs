//! Valid code that the grammar fails on, and files that are not sound source.

use cfdb_core::{Label as L, Layer};

use crate::support::{Workspace, check_calls};

pub const HARD_SYNTAX: &str = r#"
    //- t.ts
    export function t(...args: any[]): any {}
    export interface Box<T> { open(): T }
    //- a.ts
    import { t } from "./t"
    import defer * as lazy from "./t"
    export type * from "./t"
    export type * as types from "./t"
    export { t as u } from "./t" with { type: "x" }
    interface Signatures<in out A, out B, const in C = 1> {
      <X>(a: X): A // a comment
      <X>(a: X, b: B): Array<A>
<X extends () => void>(a: X): "x"
      /** Documented. */
      <X>(): void
    }
    interface Parameter {
      name: string
      in: "query"
      accessor?: string
      in_stock: boolean
      instanceof2: 1
    }
    declare module "ambient" {
      global { function shared(using: 1): void }
    }
    shared() // => shared
    type Escaped = `\n${string}\\`
    abstract class A extends Object {
        static accessor made = t() // => t.ts:t
        abstract?: 1; static declare known
        abstract override toString(): string
        accessor other = t() // => t.ts:t
    }
    async function run(box: import("./t").Box<string>, module: typeof import("./t"), out: number) {
        box.open(); module.t(); lazy.t() // => t.ts:Box.open, t.ts:t, t.ts:t
        for (using each of t()) t() // => t.ts:t, t.ts:t
        for (await using each of t()) { await using one = t() } // => t.ts:t, t.ts:t
        await t<typeof import("./t")>() // => t.ts:t
        t<{ a: 1 }>`x${t()}` // => t.ts:t, t.ts:t
        const isLess = out
            < t(), pattern = /[/"`]<in x>/, half = out / 2 / t() // => t.ts:t, t.ts:t
    }
    //- overloads.ts
    export default function (a: string): void
    export default function <T>(a: T): void
    export default function (a) {}
    //- c.ts
    import { t } from "./t"
    import overloaded from "./overloads"
    type Imported = import("./t", { with: { "resolution-mode": "import" } }).Box<1>
    class Table { static [key: string]: unknown }
    const using = (abstract: Imported) => {
        abstract.open() // => t.ts:Box.open
    }
    [...t()].length // => t.ts:t
    using(overloaded(1)) // => c.ts:using, overloads.ts:default
    //- b.tsx
    import { t } from "./t"
    interface Signatures<in T> {
      <X>(a: X): T
      <X>(a: X, b: X): T
    }
    export const view = <p title="a&b">It's fish & chips, out of {t(1 & 2)} &amp; {t() && t()}</p> // => t.ts:t, t.ts:t, t.ts:t
"#;

#[test]
fn valid_code_that_the_grammar_fails_on_costs_no_facts() {
    check_calls(HARD_SYNTAX);
    check_calls("function t() {} /* \0 */ t('\0', `\0`, /\0/) // => t");
}

#[test]
fn a_syntax_error_is_a_gap_and_the_rest_is_kept() {
    let facts =
        Workspace::new("function before() {}\nconst = ) 1\nfunction after() { before() }\n").graph().facts;
    let gap = facts.nodes_of(L::GAP).find(|gap| gap.flag("is_blocking")).unwrap();
    assert_eq!((gap.str("kind"), gap.int("line"), gap.int("end_line")), ("parse_error", 2, 3));
    assert!(facts.nodes_of(L::CALL_SITE).any(|site| site.flag("callee_resolved") && site.int("line") == 3));
}

#[test]
fn what_is_not_source_is_skipped_with_a_gap() {
    let workspace = Workspace::new("export function kept() {}");
    workspace.write("bundle.js", "var a=function(b){return c(b)};".repeat(100));
    workspace.write("data.ts", format!("export const image = '{}'", "QUJD".repeat(5000)));
    workspace.write("deep.ts", format!("f({}1{})", "[".repeat(50_000), "]".repeat(50_000)));
    workspace.write("empty.ts", "");
    workspace.write("huge.js", "// comment\n".repeat(800_000));
    workspace.write("latin.ts", b"1\n// caf\xe9\n");
    workspace.write("video.ts", b"\x47\x40\x00\x10\x00\x00\xb0\x0d");
    #[cfg(unix)]
    for (link, target) in [("loop.ts", "loop.ts"), ("loop", ".")] {
        std::os::unix::fs::symlink(target, workspace.root.join(link)).unwrap();
    }
    let facts = workspace.graph().facts;
    let mut gaps: Vec<_> = facts
        .nodes_of(L::GAP)
        .map(|gap| (gap.str("file"), gap.str("kind"), gap.flag("is_blocking")))
        .collect();
    gaps.sort();
    let mut expected = vec![
        ("bundle.js", "skipped_file", false),
        ("deep.ts", "limit", true),
        ("huge.js", "limit", true),
        ("latin.ts", "unreadable_file", true),
        ("loop", "skipped_file", false),
        ("loop.ts", "unreadable_file", false),
        ("video.ts", "skipped_file", false),
    ];
    expected.retain(|gap| cfg!(unix) || !gap.0.starts_with("loop"));
    assert_eq!(gaps, expected);
    assert!(facts.nodes_of(L::ITEM).any(|item| item.str("name") == "kept"));
}

#[test]
fn cycles_and_explosions_in_types_end() {
    let doubling: String =
        (1..60).map(|n| format!("type T{n}<X> = [T{0}<T{0}<X>>, T{0}<X>]\n", n - 1)).collect();
    let aliases: String = (1..3000).map(|n| format!("const c{n} = c{}.next()\n", n - 1)).collect();
    let chain = ".next()\n".repeat(600);
    check_calls(&format!(
        r#"
        //- b.ts
        export {{ round }} from "./a"
        export * from "./a"
        //- a.ts
        export {{ round }} from "./b"
        import {{ round }} from "./b"
        class A extends B {{}}
        class B extends A {{}}
        interface I<X> extends I<I<X>>, J<X> {{}}
        interface J<X> extends I<X[]> {{ next(): J<J<X>> }}
        type Loop = Loop | Loop[]
        type T0<X> = [X, X]
        {doubling}
        declare const c0: J<1>
        {aliases}
        function recurse() {{ return recurse() }}
        const x = y, y = x
        function run<P extends Q, Q extends P>(a: A, i: I<1>, loop: Loop, big: T59<A>, p: P) {{
            a.m(); i.m(); loop.m; big[0].m; p.m(); round(); recurse().m() // => ?, ?, ?, ?, recurse, ?
            c0{chain}
            i.next(); x() // => J.next, x + y
        }}
        "#
    ));
}

/// Set `CFDB_FUZZ_ROUNDS` for a longer run.
#[test]
fn mangled_source_never_breaks_the_schema() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap());
    let seeds = [HARD_SYNTAX, crate::determinism::SAMPLE].concat();
    let pieces: Vec<&str> = seeds.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let extras = [
        "é",
        "😀",
        "\\",
        "`",
        "${",
        "/*",
        "<",
        ">",
        "\r",
        "\0",
        "'",
        "import(\"",
        "export default ",
        "class ",
        "@",
    ];
    for round in 0..rounds {
        let mut random = fastrand::Rng::with_seed(round);
        let workspace = Workspace::new("//- t.ts\nexport function t() {}");
        for file in 0..60 {
            let start = random.usize(..pieces.len());
            let mut text = pieces[start..pieces.len().min(start + random.usize(1..900))].to_vec();
            for _ in 0..random.usize(..12) {
                let at = random.usize(..text.len());
                match random.u8(..3) {
                    0 => text[at] = "",
                    1 => text.insert(at, pieces[random.usize(..pieces.len())]),
                    _ => text.insert(at, extras[random.usize(..extras.len())]),
                }
            }
            workspace.write(&format!("f{file}.{}", ["ts", "tsx", "js", "d.ts"][file % 4]), text.concat());
        }
        let facts = workspace.extract(&Layer::FROM_SOURCE, None).unwrap().facts;
        assert_eq!(facts.violations(), [""; 0], "round {round}");
    }
}
