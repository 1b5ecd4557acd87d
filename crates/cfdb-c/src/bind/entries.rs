//! Entry points: `main`, and the tests of GoogleTest, Catch2 and doctest.
//!
//! The preprocessor turns the macro of a test into a function, whose name that macro has made.

use cfdb_core::schema::ImplicitUse;
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Node, key};

use super::Binder;
use super::names::{Hit, Meaning, Want};
use super::outside::ExternKind;
use super::ty::Ty;
use crate::link::Symbol;
use crate::syntax::text;

/// Each with what stands before the suite in a filter, between that and the test, and after the test.
const GOOGLE_TEST: &[(&str, [&str; 3])] = &[
    ("TEST", ["", ".", ""]),
    ("TEST_F", ["", ".", ""]),
    ("TEST_P", ["*", ".", "/*"]),
    ("TYPED_TEST", ["", "/*.", ""]),
    ("TYPED_TEST_P", ["*", "/*.", ""]),
];
const MAINS: &[&str] = &["main", "wmain", "WinMain", "wWinMain"];
/// What a loader, a fuzzer or another language finds by its name.
const HOOKS: &[&str] = &["DllMain", "LLVMFuzzerTestOneInput", "JNI_OnLoad", "Java_", "PyInit_", "luaopen_"];

/// The runner and the name of the test that has a qname. That of Catch2 or doctest is in quotes.
pub(crate) fn test_of(qname: &str) -> Option<(&'static str, &str)> {
    match qname.split_once(":\"") {
        Some((_, name)) => Some(("catch2", name.strip_suffix('"')?)),
        None => {
            qname.rsplit_once(':').map(|(_, name)| ("gtest", name)).filter(|(_, name)| name.contains('.'))
        }
    }
}

impl Binder<'_> {
    /// The qname of a function that is the body of a test.
    pub(super) fn test_qname(&self, symbol: Symbol) -> Option<String> {
        let entry = self.workspace.entry(symbol);
        let (name, path) = (&entry.decl.name().text, &self.own.path);
        if !entry.decl.is_definition
            || entry.decl.kind.signature().is_none()
            || !self.unit.origin(entry.decl.name().at).is_made
        {
            return None;
        }
        let used = self.unit.expanded.uses.iter().find(|used| used.offset == entry.offset)?;
        let mut arguments = used
            .arguments
            .iter()
            .map(|&(start, end)| self.own.text.get(start as usize..end as usize).unwrap_or_default().trim());
        if name == "TestBody" {
            // The name is a pattern for all its instances. A macro of the workspace may have made it from anything.
            let pattern =
                GOOGLE_TEST.iter().find(|(known, _)| *known == used.name).map(|(_, pattern)| *pattern);
            let (class, names) =
                (self.workspace.placed(symbol).scope.name(), arguments.next().zip(arguments.next()));
            let unknown = || format!("*{}*.*", class.split('_').next().unwrap_or_default());
            let name =
                pattern.zip(names).map_or_else(unknown, |([before, between, after], (suite, test))| {
                    format!("{before}{suite}{between}{test}{after}")
                });
            return Some(format!("{path}:{name}"));
        }
        let is_case = name.starts_with("test_case_")
            || name == "test" && self.workspace.placed(symbol).scope.name().starts_with("test_case_");
        let written = self.own.text.get(used.offset as usize..used.end as usize).filter(|_| is_case)?;
        let (before, after) = (
            if used.name == "SCENARIO" { "Scenario: " } else { "" },
            if used.name.contains("TEMPLATE") { "*" } else { "" },
        );
        let tokens = text::pieces(written).filter(|(piece, _)| *piece != text::Piece::Comment);
        let mut pieces = tokens
            .map(|(_, bytes)| text::unquoted(&written[bytes]))
            .skip_while(Option::is_none)
            .map_while(|it| it)
            .peekable();
        // One without a title can only be run with all the others.
        let after = if pieces.peek().is_some() { after } else { "*" };
        Some(format!("{path}:\"{before}{}{after}\"", String::from_iter(pieces)))
    }

    pub(super) fn add_entry(&mut self, symbol: Symbol, class: Option<Symbol>, item: &mut Node) {
        let (entry, placed, qname) =
            (self.workspace.entry(symbol), self.workspace.placed(symbol), self.host.qname.clone());
        let name = entry.decl.name().text.as_str();
        let is_linked = entry.decl.is_definition && placed.scope.is_global() && !placed.is_local;
        let (kind, name, runner) = match self.test_qname(symbol).and(test_of(&qname)) {
            Some((runner, name)) => {
                item.put(key::NAME, name);
                class.into_iter().for_each(|class| self.link_fixture(class));
                ("test", name, runner)
            }
            // A program among the tests is one, unless it only starts a framework's.
            None if is_linked && MAINS.contains(&name) && self.own.is_test => {
                if ["RUN_ALL_TESTS", "Catch::Session", "doctest::Context"]
                    .iter()
                    .any(|start| self.own.text.contains(start))
                {
                    ("hook", name, "")
                } else {
                    ("test", name, "ctest")
                }
            }
            None if is_linked && MAINS.contains(&name) => ("main", name, ""),
            None if is_linked
                && HOOKS
                    .iter()
                    .any(|hook| name == *hook || hook.ends_with('_') && name.starts_with(hook)) =>
            {
                ("hook", name, "")
            }
            None => return,
        };
        item.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
        if self.body.wants(Layer::Entries) {
            let id = self.out.next_id(self.host.id, L::ENTRY_POINT, &[kind]);
            let node = self
                .placed(L::ENTRY_POINT, id, entry.offset as usize)
                .and(key::KIND, kind)
                .and(key::NAME, name);
            self.out.add(node.and(key::RUNNER, runner));
            self.out.link(id, E::EXPOSES, self.host.id);
        }
    }

    /// A test runs the constructors of its fixture, and what that sets up and tears down.
    fn link_fixture(&mut self, class: Symbol) {
        let (own, mut hits) = (self.own_instance(class), Vec::new());
        for name in
            ["SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase", "TearDownTestCase"]
        {
            hits.extend(self.in_class(&own, &name.into(), Want::Any).hits);
        }
        for (base, _) in self.ancestors(&own) {
            let Ty::Class(base) = base else { continue };
            let destructor = format!("~{}", self.workspace.decl(base.symbol).name().text);
            hits.extend(
                self.constructors(&base)
                    .into_iter()
                    .chain(self.declared_in(base.symbol, &destructor).into_iter().map(Hit::of)),
            );
        }
        for target in self.targets(&Meaning { hits, ..Meaning::default() }, ExternKind::Method) {
            self.out.link(self.host.id, E::CALLS, target.item);
        }
    }
}
