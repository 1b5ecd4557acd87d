//! A path into a package or into the global object.

use smol_str::{SmolStr, format_smolstr};

use super::index::{self, Definition, Lookup, Scope};
use super::spellings::{self, GLOBAL_OBJECT};

/// The package of what is global.
pub(crate) const GLOBAL: &str = "globalThis";
/// A longer path is cut.
const MAX_DOTS: usize = 3;

/// A name in a package that is not read, in its one spelling.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Extern {
    pub package: SmolStr,
    /// With dots; empty for the package itself.
    pub path: SmolStr,
    /// Nothing confirms that it is there, so it may really be something else.
    pub is_supposed: bool,
    /// It was reached as a whole module, or is the global object.
    pub is_module: bool,
    /// An installed package declares it, and the declared type stands beside this path.
    pub is_declared: bool,
}

impl Extern {
    pub fn package(specifier: &str) -> Self {
        let specifier = specifier.trim_start_matches("node:");
        let (package, path) = spellings::of_module(specifier).unwrap_or((specifier, ""));
        Self { is_module: true, ..Self::new(package, path) }
    }

    pub fn global(path: &str) -> Self {
        Self { is_module: path.is_empty(), ..Self::new(GLOBAL, path) }
    }

    pub fn new(package: &str, path: &str) -> Self {
        Self { package: package.into(), path: path.into(), ..Self::default() }
    }

    /// The path of one of its members, unless that is too long.
    pub fn member(&self, name: &str) -> Option<Self> {
        if self.is_own_name(name) {
            return Some(Self {
                is_module: self.is_module && name != "prototype",
                is_declared: false,
                ..self.clone()
            });
        }
        if self.is_invoked_by(name) {
            return Some(Self::global(&format!("Function.{name}")));
        }
        if let Some(global) = spellings::of_export(&self.package, name).filter(|_| self.path.is_empty()) {
            return Some(Self::global(global));
        }
        // React's types make it a global too.
        if name == "React" && self.is_global_object() {
            return Some(Self::package("react"));
        }
        if let Some(holder) = self.holder_of(name) {
            return holder.member(name);
        }
        let path = match self.path.as_str() {
            "" => name.into(),
            path if path.matches('.').count() < MAX_DOTS => format_smolstr!("{path}.{name}"),
            _ => return None,
        };
        let is_unconfirmed = match index::look_up(&self.package, &path) {
            // It is `localStorage` or `sessionStorage`, but nothing says which.
            Lookup::Known(_) | Lookup::Key(_) => self.package == GLOBAL && self.path == "Storage",
            Lookup::Missing(..) => true,
            // What a package's value holds may be anything, and the workspace's own too.
            Lookup::Unknown => self.is_standard() || self.path.contains('.'),
        };
        let is_supposed = self.is_supposed || is_unconfirmed;
        Some(Self { package: self.package.clone(), path, is_supposed, ..Self::default() })
    }

    /// The path under which the members of its instances are known.
    pub fn instance(&self) -> Self {
        match (self.package.as_str(), self.path.as_str()) {
            ("events", "") => Self::new("events", "EventEmitter"),
            ("stream", "") => Self::new("stream", "Stream"),
            _ => self.clone(),
        }
    }

    /// The member of a standard class that it is, if that has another path: `Storage.setItem` for
    /// `localStorage.setItem`.
    pub fn declaration(&self) -> Option<Self> {
        // The global object has the members of a `Window`.
        let of_window = Self::global("Window").definition().filter(|_| self.package == GLOBAL);
        let own = self.definition()?;
        let Definition { owner, member, .. } =
            of_window.and_then(|window| window.member(&self.path)).unwrap_or(own);
        let declared =
            (owner.is_class && !member.is_static).then(|| Self::of(owner)?.member(self.name()))??;
        ((&declared.package, &declared.path) != (&self.package, &self.path)).then_some(declared)
    }

    /// Whether a standard defines it.
    pub fn is_known(&self) -> bool {
        self.definition().is_some()
    }

    /// Whether it is global, or in one of Node's modules.
    pub fn is_standard(&self) -> bool {
        matches!(index::look_up(&self.package, ""), Lookup::Known(_))
    }

    /// Whether it is the global object, or a type of that.
    pub fn is_global_object(&self) -> bool {
        self.package == GLOBAL && (self.path.is_empty() || spellings::of_instance(&self.path) == Some(""))
    }

    /// Whether it is a function and no class. Of a package, only the spelling of an export tells.
    pub fn is_function(&self) -> bool {
        match self.definition() {
            Some(known) => known.member.is_callable && !known.inner.is_some_and(|inner| inner.is_class),
            None if self.is_standard() => false,
            None => !self.path.contains('.') && !self.path.starts_with(char::is_uppercase),
        }
    }

    /// Whether it can be called, as far as is known.
    pub fn may_be_callable(&self) -> bool {
        self.definition().is_none_or(|known| known.member.is_callable)
    }

    /// Whether a member is the `call`, `apply` or `bind` that every function has.
    pub fn is_invoked_by(&self, name: &str) -> bool {
        matches!(name, "call" | "apply" | "bind")
            && match self.definition() {
                Some(known) => {
                    self.path != "Function"
                        && known.member(name).is_some_and(|own| own.owner.path == "Function")
                }
                None => !self.path.is_empty() && !self.name().starts_with(char::is_uppercase),
            }
    }

    pub fn qname(&self) -> String {
        format!("{}:{}", self.package, if self.path.is_empty() { "default" } else { &self.path })
    }

    /// Its other qnames, with and without `node:`.
    pub fn other_qnames(&self) -> Vec<String> {
        let own = self.qname();
        let others = spellings::others(&self.package, &self.path)
            .into_iter()
            .map(|(package, path)| Self::new(&package, &path));
        let mut qnames = Vec::new();
        for path in others
            .chain([self.clone()])
            .filter(|path| path == self || super::canonical_qname(&path.qname()) == own)
        {
            qnames.extend(path.is_in_node().then(|| format!("node:{}", path.qname())));
            qnames.extend(Some(path.qname()).filter(|qname| *qname != own));
        }
        qnames.sort();
        qnames
    }

    /// Whether its package is one of Node's own, which may be written with `node:` before it.
    pub fn is_in_node(&self) -> bool {
        nodejs_built_in_modules::is_nodejs_builtin_module(&format!("node:{}", self.package))
    }

    pub fn name(&self) -> &str {
        let path = if self.path.is_empty() { &self.package } else { &self.path };
        path.rsplit('.').next().unwrap_or(path)
    }

    fn of(scope: &Scope) -> Option<Self> {
        scope.path.split('.').try_fold(Self::package(scope.package), |outer, name| outer.member(name))
    }

    fn definition(&self) -> Option<Definition> {
        match index::look_up(&self.package, &self.path) {
            Lookup::Known(definition) => Some(definition),
            _ => None,
        }
    }

    /// Whether a member stands for the thing itself. A default export counts as its module, as it
    /// does for CommonJS, and a function's own module may export it by name.
    fn is_own_name(&self, name: &str) -> bool {
        match name {
            "default" => self.is_module || self.path.is_empty(),
            "prototype" => !self.path.is_empty(),
            _ if self.path.is_empty() => self.package == GLOBAL && GLOBAL_OBJECT.contains(&name),
            _ => self.is_module && self.path == name,
        }
    }

    /// What a member of a standard class is named after, if not after this class: its one instance,
    /// or the class of its package that it inherits the member from.
    fn holder_of(&self, name: &str) -> Option<Self> {
        let known = self.definition()?;
        let class = known.inner.filter(|inner| inner.path == self.path && !inner.path.is_empty())?;
        let member = known.member(name);
        if member.is_some_and(|found| found.member.is_static) {
            return None;
        }
        match spellings::of_instance(class.path).filter(|_| self.package == GLOBAL) {
            Some(instance) => Some(Self::global(instance)),
            None => {
                let owner = member?.owner;
                let is_base = owner.package == class.package && owner.path != class.path;
                (is_base && owner.path != "Function").then(|| Self::new(owner.package, owner.path))
            }
        }
    }
}
