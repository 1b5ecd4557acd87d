//! The declarations that are built in: those of .NET and ASP.NET Core, and a few of some packages.
//!
//! `cargo xtask csharp-index` writes `index.deflate`.

mod read;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::outline::{Outline, TypeDecl};
use crate::syntax::Source;

static TEXT: LazyLock<String> = LazyLock::new(|| {
    let bytes = miniz_oxide::inflate::decompress_to_vec(include_bytes!("index.deflate"));
    String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
});

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(&TEXT));

/// Enough of some packages to follow their queries and to know their names.
pub(crate) static SKETCHES: LazyLock<Outline> =
    LazyLock::new(|| Outline::of(&Source::parse(include_bytes!("sketches.txt"))));

#[derive(Default)]
pub(crate) struct Library {
    /// A type's number is its place here.
    pub entries: Vec<Entry>,
    by_name: FxHashMap<&'static str, Vec<usize>>,
    /// The classes with extension methods, by namespace.
    extending: FxHashMap<&'static str, Vec<usize>>,
    namespaces: FxHashSet<&'static str>,
}

/// A type, which is read when it is first needed.
pub(crate) struct Entry {
    pub container: &'static str,
    pub name: &'static str,
    arity: usize,
    rest: &'static str,
    decl: OnceLock<Box<TypeDecl>>,
}

impl Library {
    fn new(text: &'static str) -> Self {
        let mut library = Self::default();
        for (number, line) in text.lines().enumerate() {
            let mut cells = line.splitn(4, '\t');
            let [container, name, arity, rest] = std::array::from_fn(|_| cells.next().unwrap_or_default());
            let is_new = library.entries.last().is_none_or(|last| last.container != container);
            // A type comes before those that are nested in it.
            if is_new && library.of_key(container).is_none() {
                library
                    .namespaces
                    .extend(container.match_indices('.').map(|(at, _)| &container[..at]).chain([container]));
            }
            library.by_name.entry(name).or_default().push(number);
            if rest.split('\t').next().is_some_and(|flags| flags.contains('x')) {
                library.extending.entry(container).or_default().push(number);
            }
            library.entries.push(Entry {
                container,
                name,
                arity: arity.parse().unwrap_or(0),
                rest,
                decl: OnceLock::new(),
            });
        }
        library
    }

    pub fn has_namespace(&self, name: &str) -> bool {
        self.namespaces.contains(name)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&number| &self.entries[number])
    }

    pub fn find(&self, container: &str, name: &str, arity: usize) -> Option<&Entry> {
        self.named(name).find(|entry| entry.arity == arity && entry.container == container)
    }

    pub fn of_key(&self, key: &str) -> Option<&Entry> {
        let (container, name, arity) = split_key(key);
        self.find(container, name, arity)
    }

    pub fn extending(&self, namespace: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.extending.get(namespace).into_iter().flatten().map(|&number| &self.entries[number])
    }
}

impl Entry {
    pub fn decl(&self) -> &TypeDecl {
        self.decl.get_or_init(|| Box::new(read::declaration(self, !LIBRARY.has_namespace(self.container))))
    }
}

/// The container, the name and the number of type parameters in a type's key.
pub(crate) fn split_key(key: &str) -> (&str, &str, usize) {
    let (container, last) = key.rsplit_once('.').unwrap_or(("", key));
    let (name, arity) = last.split_once('`').unwrap_or((last, "0"));
    (container, name, arity.parse().unwrap_or(0))
}
