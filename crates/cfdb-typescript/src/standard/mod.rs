//! The names of what lies outside a workspace: which of them a standard defines, and which are
//! spellings of one thing.

mod index;
mod listing;
mod path;
mod results;
mod spellings;

use self::index::Lookup;
pub use self::listing::standard_qnames;
pub(crate) use self::path::{Extern, GLOBAL};
pub(crate) use self::results::Returned;
use crate::syntax::Dialect;

/// What ECMAScript, the web platform and Node say of a qname.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum StandardName {
    /// One of them defines it.
    Known,
    /// Its scope is a standard one that lacks it. A program may still have added it, as a global.
    Missing {
        /// The whole qname with the nearest name of that scope, if there is a near one.
        nearest: Option<String>,
    },
    /// It is in a package or a workspace, or in a scope with arbitrary keys.
    Unknown,
}

/// The one name that facts use for any spelling of a global, or of something in a package or in Node.
/// Any other qname is given back as it is.
///
/// ```
/// assert_eq!(cfdb_typescript::canonical_qname("node:process:exit"), "globalThis:process.exit");
/// assert_eq!(cfdb_typescript::canonical_qname("chrono::Utc::now"), "chrono::Utc::now");
/// ```
pub fn canonical_qname(qname: &str) -> String {
    let canonical = split(qname).and_then(|(package, path)| {
        path.split('.').try_fold(Extern::package(package), |outer, name| {
            if outer.is_invoked_by(name) { Some(outer) } else { outer.member(name) }
        })
    });
    canonical.map_or_else(|| qname.to_owned(), |path| path.qname())
}

/// Whether a standard defines a [canonical](canonical_qname) qname.
///
/// ```
/// use cfdb_typescript::{StandardName, standard_name};
///
/// assert_eq!(standard_name("globalThis:Date.now"), StandardName::Known);
/// let nearest = Some("fs:readFile".to_owned());
/// assert_eq!(standard_name("fs:readFiel"), StandardName::Missing { nearest });
/// ```
pub fn standard_name(qname: &str) -> StandardName {
    let Some((package, path)) = split(qname) else { return StandardName::Unknown };
    let (scope, at, is_open) = match index::look_up(package, if path == "default" { "" } else { path }) {
        Lookup::Known(_) => return StandardName::Known,
        Lookup::Unknown => return StandardName::Unknown,
        Lookup::Key(scope) => (scope, path.matches('.').count(), true),
        // Without `node:` before it, such a name may be a package's.
        Lookup::Missing(scope, at) => {
            (scope, at, !nodejs_built_in_modules::BUILTINS.contains(&package) && package != GLOBAL)
        }
    };
    let mut names: Vec<&str> = path.split('.').collect();
    // Any key may be meant, but hardly one that nearly spells a method.
    let candidates = scope.names().filter(|(_, member)| !is_open || member.is_callable).map(|(name, _)| name);
    let nearest = cfdb_core::suggest::closest(names[at], candidates).map(|name| {
        names[at] = name;
        canonical_qname(&format!("{package}:{}", names.join(".")))
    });
    if is_open && nearest.is_none() { StandardName::Unknown } else { StandardName::Missing { nearest } }
}

/// The package and the path of a qname, unless it is a workspace's or another language's.
fn split(qname: &str) -> Option<(&str, &str)> {
    let (package, path) = qname.rsplit_once(':').filter(|_| !qname.contains("::"))?;
    let has_extension = package.rsplit_once('/').is_some_and(|(_, name)| name.contains('.'));
    let is_file =
        (has_extension || Dialect::of(package).is_some()) && spellings::of_module(package).is_none();
    (!is_file && !package.is_empty() && !path.split('.').any(str::is_empty)).then_some((package, path))
}
