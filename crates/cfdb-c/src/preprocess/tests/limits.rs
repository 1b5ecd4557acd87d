use fastrand::Rng;

use super::{expand, variants};
use crate::preprocess::lexer::Lexer;
use crate::preprocess::{Expanded, Preprocessor, TokenKind, is_keyword};
use crate::project::SourceFile;
use crate::project::tests::with_project;

#[track_caller]
fn expect_gap(fixture: &str, message: &str, name: &str) -> Expanded {
    let expanded = expand(fixture);
    let is_it = |gap: &crate::preprocess::Unexpanded| {
        gap.message.contains(message) && gap.names.iter().any(|it| it == name)
    };
    assert!(
        expanded.gaps.iter().any(is_it),
        "{:?}",
        Vec::from_iter(expanded.gaps.iter().map(|gap| &gap.message))
    );
    expanded
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_runaway_macro_is_a_gap_with_the_names_that_it_could_reach() {
    let doubling = numbered(60, |n| format!("#define m{} m{n} m{n}\n", n + 1));
    let expanded =
        expect_gap(&format!("#define m0 wipe()\n{doubling}int a = m60; int b;"), "too far", "wipe");
    assert_eq!(expanded.variants[0].text, "int a = 0;\nint b;");
    let nested = format!("{}wipe(){}", "f(".repeat(2000), ")".repeat(2000));
    expect_gap(&format!("#define f(x) x\n{nested}"), "too far", "wipe");
    let pasting = format!("#define c(x) x##x\n#define d(x) c(x)\n{}wipe{}", "d(".repeat(60), ")".repeat(60));
    expect_gap(&pasting, "too far", "wipe");
}

#[test]
fn an_include_cycle_is_a_gap_unless_a_guard_ends_it() {
    let cycle = "//- a.c\n#include \"b.h\"\nint a;\n//- b.h\n#include \"c.h\"\n#define B\n//- c.h\n#include \"b.h\"\n";
    assert_eq!(expect_gap(cycle, "cycle", "B").variants[0].text, "int a;");
    assert_eq!(expand(&format!("{cycle}#pragma once")).gaps, []);
    expect_gap("void f() { wipe();\n#include __FILE__\n}", "cycle", "wipe");
    let doubling = numbered(60, |n| format!("//- h{n}.h\n#include \"h{0}.h\"\n#include \"h{0}.h\"\n", n + 1));
    assert_eq!(variants(&format!("//- a.c\n#include \"h0.h\"\nm\n{doubling}//- h60.h\n#define m 1")), ["1"]);
}

#[test]
fn thousands_of_branches_are_read_or_are_a_gap() {
    let apart = expand(&numbered(3000, |n| format!("#if A{n}\nint a{n};\n#else\nint b{n};\n#endif\n")));
    assert!(apart.variants.len() == 2 && apart.gaps.is_empty() && apart.dropped.is_empty());
    let chain = numbered(1000, |n| format!("#elif A == {n}\nint a{n};\n"));
    assert_eq!(expect_gap(&format!("#if B\n{chain}#endif"), "not every", "a999").dropped, []);
    let nested = numbered(1000, |n| format!("#if A{n}\nint a{n};\n"));
    assert_eq!(expect_gap(&nested, "not every", "a999").dropped, []);
    let condition = format!("#if {}1{}\nint a;\n#endif", "!(-".repeat(5000), ")".repeat(5000));
    assert!(variants(&condition).concat().contains("int a"));
}

const SEED: &str = r#"//- a.cc
#include "b.h"
#define LIST "c.inc"
#define OP(name, ...) name(__VA_OPT__(1,) __VA_ARGS__);
namespace shop { class API Cart { int n GUARDED_BY(m); };
void f() { __attribute__((cleanup(drop))) int x = CAT(no, w)(); EACH(a) { LOG("%" PRId64, x) }
#include LIST
#if defined(A) && (B > 1 || !C)
  if (NOW()) {
#elif 0
  it's
#else
  if (QUOTE(R"x(a)x" 1'0)) {
#endif
  } } }
//- b.h
#ifndef B_H
#define B_H
#include "a.cc"
#define CAT(a, b) a ## b
#define QUOTE(x) #x
#define LOG(format, rest...) print(format, ## rest)
#ifdef A
#define NOW() ticks(\
  )
#else
#pragma push_macro("NOW")
#define NOW CAT(cl, ock)
#endif
long now(); /* é */
#endif
//- c.inc
OP(add, 1, 2)
#if __has_include(<vector>)
OP(sub)
#undef OP
#endif
"#;

/// No text makes the preprocessor panic, or lose a name of live code without a trace.
#[test]
fn mutated_files_are_accounted_for() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let fixture = mutated(&mut Rng::with_seed(seed));
        let check = || {
            with_project(&fixture, |project| {
                let preprocessor = Preprocessor::new(project);
                project.file_ids().for_each(|id| check_accounts(project.file(id), &preprocessor.expand(id)));
            });
        };
        assert!(std::panic::catch_unwind(check).is_ok(), "seed {seed}:\n{fixture}");
    }
}

fn mutated(random: &mut Rng) -> String {
    const PIECES: &str = "( ) { } , ; ## # \\\n \n \" ' /* // ... __VA_OPT__( __VA_ARGS__ \n#if \n#else\n \n#endif\n \n#define \
        \n#include \n#elif R\"( é \0 < > = defined namespace class __LINE__ [ ] :";
    let pieces = Vec::from_iter(PIECES.split(' '));
    let mut lines =
        Vec::from_iter(SEED.lines().map(|line| Vec::from_iter(line.split_inclusive([' ', '(', ')', ',']))));
    for _ in 0..random.usize(1..12) {
        let [at, other] = [(); 2].map(|()| random.usize(..lines.len()));
        if [at, other].iter().any(|&it| lines[it].first() == Some(&"//- ")) {
            continue;
        }
        let (copy, place) = (lines[other].clone(), random.usize(..=lines[at].len()));
        match random.u8(..6) {
            0 => lines[at].truncate(place),
            1 => lines.insert(at, copy),
            2 => drop(lines[at].splice(place..place, random.choice(copy))),
            3 if place > 0 => drop(lines[at].remove(place - 1)),
            _ => lines[at].insert(place, pieces[random.usize(..pieces.len())]),
        }
    }
    lines.iter().map(|line| line.concat() + "\n").collect()
}

fn check_accounts(file: &SourceFile, expanded: &Expanded) {
    let mut known = Vec::from_iter(
        expanded.uses.iter().map(|it| it.offset).chain(expanded.dropped.iter().map(|it| it.0)),
    );
    for variant in &expanded.variants {
        for (_, _, origin) in variant.tokens(0..variant.text.len()) {
            assert!(file.text.get(origin.offset as usize..origin.end as usize).is_some());
            assert!(origin.pasted.is_none_or(|at| (at as usize) < expanded.pasted.len()));
            known.extend((!origin.is_made).then_some(origin.offset));
        }
    }
    let directives = &file.directives;
    for name in Lexer::new(&file.text, 0..file.text.len()).filter(|it| it.kind == TokenKind::Name) {
        let (text, branch) = (name.spelling(&file.text), directives.branch(directives.branch_at(name.start)));
        let is_code = !branch.is_dead && !directives.all.iter().any(|it| it.span.contains(&name.start));
        let is_in_gap = expanded.gaps.iter().any(|gap| (gap.start..gap.end).contains(&name.start));
        assert!(
            !is_code || is_keyword(&text, file.dialect) || is_in_gap || known.contains(&name.start),
            "{text}"
        );
    }
    // A plain name is dropped only as a macro's argument, or in an attribute.
    for (offset, name) in
        expanded.dropped.iter().filter(|(_, name)| !file.is_fragment && name.starts_with(char::is_lowercase))
    {
        let before = &file.text[..*offset as usize];
        let is_argument = expanded.uses.iter().any(|it| (it.offset..it.end).contains(offset));
        let is_attribute = before
            .rsplit("__attribute__")
            .next()
            .is_some_and(|rest| rest.matches('(').count() > rest.matches(')').count());
        assert!(is_argument || is_attribute && before.contains("__attribute__"), "{name}");
    }
}
