//! Finds the scope of each declaration, also of one that is written outside it, as `void Cart::add() {}` is.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::outline::{Entry, Outline, arguments_text};
use super::scope::{Key, Scope, listed};
use crate::syntax::{DeclKind, Path, Segment};

#[derive(Clone)]
pub(crate) struct Placed {
    /// The scope that it is a member of.
    pub scope: Scope,
    /// The scope that its own code stands in.
    pub inner: Scope,
    /// No other translation unit can name it.
    pub is_local: bool,
}

/// The hashes of the namespaces and classes that exist.
pub(super) type Containers = FxHashSet<u64>;

/// Without `containers`, each qualifier is taken to continue the scope that it is written in.
/// `imported` gives the `using`s of the files that this one includes.
pub(super) fn place(
    outline: &Outline,
    containers: Option<&Containers>,
    imported: &dyn Fn() -> Vec<Path>,
) -> Vec<Placed> {
    let mut placed = Vec::<Placed>::with_capacity(outline.entries.len());
    let (mut local_scopes, mut local_names) = (FxHashSet::default(), FxHashSet::default());
    let usings = std::cell::LazyCell::new(|| usings(outline).chain(imported()).collect::<Vec<_>>());
    for Entry { decl, parent, overload, .. } in &outline.entries {
        let (name, around) =
            (&decl.name().text, parent.map(|it| (&outline.entries[it as usize], &placed[it as usize])));
        let written_in = around.map(|(_, it)| it.inner.clone()).unwrap_or_default();
        let is_member = around.is_some_and(|(it, _)| it.decl.kind.is_tag());
        let is_in_function = around.is_some_and(|(it, _)| it.decl.kind.signature().is_some());
        let mut scope = written_in.clone();
        if decl.marks.is_friend {
            let mut outward = std::iter::successors(*parent, |&it| outline.entries[it as usize].parent)
                .map(|it| it as usize);
            let namespace = outward.find(|&it| matches!(outline.entries[it].decl.kind, DeclKind::Namespace));
            scope = namespace.map(|it| placed[it].inner.clone()).unwrap_or_default();
        }
        if decl.path.is_qualified() {
            scope = qualified(&decl.path, &scope, containers, || &usings[..]);
        }
        let is_local = is_in_function
            || around.is_some_and(|(_, it)| it.is_local)
            || matches!(decl.kind, DeclKind::Namespace) && name.is_empty()
            || local_scopes.contains(&scope.hash())
            || !is_member
                && (decl.marks.is_static
                    || local_names
                        .contains(&(scope.key(name), overload_in(decl.marks.has_c_linkage, overload))));
        let inner = match &decl.kind {
            DeclKind::Namespace if name.is_empty() => scope.clone(),
            DeclKind::Namespace | DeclKind::Class(..) | DeclKind::Enum { .. } => scope.child(name, overload),
            // The code of a friend sees the class that it is written in.
            DeclKind::Function(..) | DeclKind::Constructor(_) if decl.is_definition => {
                if decl.marks.is_friend { &written_in } else { &scope }.child(name, overload)
            }
            _ => scope.clone(),
        };
        if is_local && decl.kind.is_tag() {
            local_scopes.insert(inner.hash());
        } else if is_local && !is_member && !decl.is_definition {
            local_names.insert((scope.key(name), overload_in(decl.marks.has_c_linkage, overload)));
        }
        placed.push(Placed { scope, inner, is_local });
    }
    placed
}

/// C has no overloads.
fn overload_in(is_c: bool, overload: &SmolStr) -> &str {
    if is_c { "" } else { overload }
}

/// The scopes in which a file's `using`s let a qualifier start.
pub(super) fn usings(outline: &Outline) -> impl Iterator<Item = Path> {
    outline.entries.iter().filter_map(|entry| match &entry.decl.kind {
        DeclKind::UsingNamespace(path) => Some(path.clone()),
        DeclKind::Using(path) => {
            let (last, qualifier) = path.qualifier.split_last()?;
            Some(Path { is_global: path.is_global, qualifier: qualifier.to_vec(), last: last.clone() })
        }
        _ => None,
    })
}

fn qualified<'u>(
    path: &Path,
    written_in: &Scope,
    containers: Option<&Containers>,
    usings: impl FnOnce() -> &'u [Path],
) -> Scope {
    let exists = |scope: &Scope| containers.is_none_or(|all| all.contains(&scope.hash()));
    let step = |scope: Scope, segment: &Segment| {
        let specialized = segment.args.as_ref().filter(|_| containers.is_some());
        let specialized =
            specialized.map(|args| scope.child(&segment.name.text, &arguments_text(Some(args))));
        specialized.filter(exists).unwrap_or_else(|| scope.child(&segment.name.text, ""))
    };
    let from = |start: &Scope| path.qualifier.iter().fold(start.clone(), step);
    if path.is_global {
        return from(&Scope::default());
    }
    let by_using = || {
        usings().iter().find_map(|using| {
            let starts = written_in
                .outward()
                .map(|outer| using.qualifier.iter().chain([&using.last]).fold(outer.clone(), step));
            starts.map(|start| from(&start)).find(exists)
        })
    };
    written_in.outward().map(from).find(exists).or_else(by_using).unwrap_or_else(|| from(written_in))
}

/// The keys under which a declaration is found. The first is its own.
pub(super) fn keys(outline: &Outline, index: usize, placed: &[Placed]) -> impl Iterator<Item = Key> + use<> {
    let (Entry { decl, parent, .. }, scope) = (&outline.entries[index], &placed[index].scope);
    let name = decl.name().text.as_str();
    let own = match decl.kind {
        DeclKind::Constructor(_) => scope.key(listed::CONSTRUCTORS),
        DeclKind::UsingNamespace(_) => scope.key(listed::DIRECTIVES),
        // `using Base::Base` takes over the constructors.
        DeclKind::Using(ref path)
            if path.qualifier.last().is_some_and(|it| it.name.text == name)
                && parent.is_some_and(|it| outline.entries[it as usize].decl.kind.is_tag()) =>
        {
            scope.key(listed::CONSTRUCTORS)
        }
        DeclKind::Class(..) if decl.path.last.args.is_some() => scope.key_in(listed::SPECIALIZATIONS, name),
        _ => scope.key(name),
    };
    let other = match (&decl.kind, name.strip_prefix("operator")) {
        (DeclKind::Field(_), _) => Some(scope.key(listed::FIELDS)),
        (DeclKind::Enumerator, _) => {
            let is_open = |&it: &u32| {
                matches!(outline.entries[it as usize].decl.kind, DeclKind::Enum { is_scoped: false })
            };
            parent.filter(is_open).map(|it| placed[it as usize].scope.key(name))
        }
        (_, Some(rest))
            if rest.starts_with(' ') && !rest.starts_with(" new") && !rest.starts_with(" delete") =>
        {
            Some(scope.key(listed::CONVERSIONS))
        }
        (_, Some(rest)) if rest.starts_with(|c: char| c.is_ascii_punctuation() && c != '_') => {
            Some(Scope::default().key_in(listed::OPERATORS, name))
        }
        _ => None,
    };
    std::iter::once(own).chain(other)
}
