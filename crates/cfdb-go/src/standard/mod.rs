//! The declarations that are built in: the standard library's, and a few of some frameworks.
//!
//! Both are Go without bodies, in which a line `//- path` starts a package. `cargo xtask go-index` writes the first.

pub(crate) mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use crate::project::{GoFile, Home, Package};

/// The package of `len`, `panic` and `error`, as Go's documentation names it.
pub(crate) const BUILTIN: &str = "builtin";

/// The predeclared types. The qname of each but the first is its bare name.
#[rustfmt::skip]
pub(crate) const PRIMITIVES: &[&str] = &[
    "any", "bool", "byte", "complex128", "complex64", "float32", "float64", "int", "int16", "int32", "int64", "int8",
    "rune", "string", "uint", "uint16", "uint32", "uint64", "uint8", "uintptr",
];

const UNIVERSE: &str = "package builtin
    type error interface { Error() string }
    type any = interface {}
    type comparable interface {}
    func append[S ~[]E, E any](S, ...E) S
    func cap(any) int
    func clear(any)
    func close(any)
    func complex(any, any) complex128
    func copy(any, any) int
    func delete(any, any)
    func imag(any) float64
    func len(any) int
    func make[T any](T, ...int) T
    func max[T any](T, ...T) T
    func min[T any](T, ...T) T
    func new[T any](T) *T
    func panic(any)
    func print(...any)
    func println(...any)
    func real(any) float64
    func recover() any
";

static LIBRARY: &str = include_str!("index.txt");

/// Each package's text, which is parsed when it is first needed.
type Index = BTreeMap<&'static str, (&'static str, OnceLock<Arc<Package>>)>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let all = sections(LIBRARY).chain([(BUILTIN, UNIVERSE)]);
    all.map(|(path, text)| (path, (text, OnceLock::new()))).collect()
});

pub(crate) fn has_package(path: &str) -> bool {
    INDEX.contains_key(path)
}

pub(crate) fn paths() -> impl Iterator<Item = &'static str> {
    INDEX.keys().copied()
}

pub(crate) fn package(path: &str) -> Option<Arc<Package>> {
    let (text, package) = INDEX.get(path)?;
    Some(Arc::clone(
        package.get_or_init(|| Package::outside(path, Home::Standard, path, 0, vec![file(path, text)])),
    ))
}

/// Enough of an absent framework to follow its routers and queries.
pub(crate) fn sketch(path: &str) -> Option<GoFile> {
    let (_, text) =
        sections(include_str!("sketches.txt")).find(|(known, _)| *known == without_version(path))?;
    Some(file(path, text))
}

/// An import path without its major version: `github.com/go-chi/chi/middleware` for `github.com/go-chi/chi/v5/middleware`.
pub(crate) fn without_version(path: &str) -> String {
    let is_version =
        |segment: &&str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    Vec::from_iter(path.split('/').filter(|segment| !is_version(segment))).join("/")
}

/// Whether common libraries look for a method of this name, by reflection or through an interface that has no name.
pub(crate) fn is_convention(method: &str) -> bool {
    const NAMES: &str = "Unwrap Is As MarshalYAML UnmarshalYAML TableName BeforeSave AfterSave BeforeCreate AfterCreate \
        BeforeUpdate AfterUpdate BeforeDelete AfterDelete AfterFind GormDataType GormDBDataType GormValue";
    NAMES.split(' ').any(|name| name == method)
}

/// Whether an interface of the standard library has a method of this name and this many parameters.
pub(crate) fn is_hook(method: &str, params: usize) -> bool {
    static HOOKS: LazyLock<BTreeSet<(&str, usize)>> = LazyLock::new(|| {
        // Only the members of types are indented.
        let methods = LIBRARY.lines().filter_map(|line| line.strip_prefix('\t')?.split_once('('));
        // Libraries for tests compare values by `Equal`.
        methods.map(|(name, rest)| (name, count_params(rest))).chain([("Error", 0), ("Equal", 1)]).collect()
    });
    let hooks: &BTreeSet<(&str, usize)> = &HOOKS;
    hooks.contains(&(method, params))
}

/// `text` starts after a signature's first parenthesis.
fn count_params(text: &str) -> usize {
    let mut depth = 0;
    let levels = text.chars().map_while(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        (depth >= 0).then_some((c, depth))
    });
    usize::from(!text.starts_with(')')) + levels.filter(|&it| it == (',', 0)).count()
}

fn sections(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    text.split("\n//- ")
        .skip(1)
        .filter_map(|section| section.split_once('\n'))
        .map(|(path, text)| (path.trim(), text))
}

fn file(path: &str, text: &str) -> GoFile {
    GoFile::uncached(format!("{path}/index.go"), text.as_bytes().into())
}
