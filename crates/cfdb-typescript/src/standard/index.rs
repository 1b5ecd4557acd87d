//! The embedded index of standard names, which `cargo xtask standard-names` writes.
//!
//! Each line is a scope, in four columns: its qname, its kind (`class`, `object` or `type`), the
//! classes that it extends, and its members, sorted. A member is written `name`, with `.` before it
//! if it is static, `()` after it if it can be called, and `=Scope` if its own members are those
//! of a scope with another qname. `*` says that any key may be there. A scope that is named without
//! a package is global.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::GLOBAL;

/// The global object, a module of Node, or a class, a namespace or an interface in one of them.
pub(super) struct Scope {
    pub package: &'static str,
    pub path: &'static str,
    pub is_class: bool,
    bases: &'static str,
    words: &'static str,
    members: OnceLock<BTreeMap<&'static str, Member>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    pub is_static: bool,
    pub is_callable: bool,
    link: Option<&'static str>,
}

/// A name that a standard defines.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub member: Member,
    /// The scope that declares it.
    pub owner: &'static Scope,
    /// The scope of its own members.
    pub inner: Option<&'static Scope>,
}

pub(super) enum Lookup {
    Known(Definition),
    /// A key of a scope that may have any.
    Key(&'static Scope),
    /// A scope lacks the name at this position in the path.
    Missing(&'static Scope, usize),
    Unknown,
}

/// What the index says of a path with dots in a package, or of the package itself if that is empty.
pub(super) fn look_up(package: &str, path: &str) -> Lookup {
    let Some(root) = scope(package, "") else { return Lookup::Unknown };
    let mut known = Definition { member: Member::default(), owner: root, inner: Some(root) };
    let mut names = path.split_terminator('.').enumerate().peekable();
    while let Some((at, name)) = names.next() {
        known = match (known.member(name), known.inner) {
            (Some(member), _) => member,
            (None, None) => return Lookup::Unknown,
            (None, Some(inner)) if !inner.is_open() => return Lookup::Missing(inner, at),
            (None, Some(inner)) if names.peek().is_none() => return Lookup::Key(inner),
            (None, Some(_)) => return Lookup::Unknown,
        };
    }
    Lookup::Known(known)
}

impl Definition {
    /// One of its members, or else one that every function or object has.
    pub fn member(&self, name: &str) -> Option<Self> {
        let common = |class| scope(GLOBAL, class)?.find(name).filter(|found| !found.member.is_static);
        let own = self.inner.and_then(|inner| inner.find(name));
        own.or_else(|| common("Function").filter(|_| self.member.is_callable)).or_else(|| common("Object"))
    }
}

impl Scope {
    /// Its members, with those that it inherits.
    pub fn names(&'static self) -> impl Iterator<Item = (&'static str, Member)> {
        self.lineage().flat_map(|scope| scope.members().iter().map(|(&name, &member)| (name, member)))
    }

    fn is_open(&'static self) -> bool {
        self.lineage().any(|scope| scope.members().contains_key("*"))
    }

    fn find(&'static self, name: &str) -> Option<Definition> {
        let (owner, member) = self.lineage().find_map(|scope| Some((scope, *scope.members().get(name)?)))?;
        let inner = match owner.path {
            "" => scope(&format!("{}/{name}", owner.package), "")
                .or_else(|| member.link.map_or_else(|| scope(owner.package, name), named)),
            outer => member.link.map_or_else(|| scope(owner.package, &format!("{outer}.{name}")), named),
        };
        Some(Definition { member, owner, inner })
    }

    /// The scope and the classes that it extends, nearest first.
    fn lineage(&'static self) -> impl Iterator<Item = &'static Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.bases.split_whitespace().rev().filter_map(named));
            Some(next)
        })
    }

    fn members(&self) -> &BTreeMap<&'static str, Member> {
        let parse = |word: &'static str| {
            let (word, link) = word.split_once('=').map_or((word, None), |(word, link)| (word, Some(link)));
            let member = Member { is_static: word.starts_with('.'), is_callable: word.ends_with("()"), link };
            (word.trim_matches(['.', '(', ')']), member)
        };
        self.members.get_or_init(|| self.words.split_whitespace().map(parse).collect())
    }
}

fn scope(package: &str, path: &str) -> Option<&'static Scope> {
    static SCOPES: LazyLock<FxHashMap<&str, FxHashMap<&str, Scope>>> = LazyLock::new(|| {
        let mut scopes = FxHashMap::<_, FxHashMap<_, _>>::default();
        for line in include_str!("index.tsv").lines() {
            let mut columns = line.split('\t');
            let mut column = || columns.next().unwrap_or_default();
            let (package, path) = column().split_once(':').unwrap_or_default();
            let (is_class, bases, words) = (column() == "class", column(), column());
            let scope = Scope { package, path, is_class, bases, words, members: OnceLock::new() };
            scopes.entry(package).or_default().insert(path, scope);
        }
        scopes
    });
    SCOPES.get(package)?.get(path)
}

fn named(qname: &str) -> Option<&'static Scope> {
    let (package, path) = qname.split_once(':').unwrap_or((GLOBAL, qname));
    scope(package, path)
}
