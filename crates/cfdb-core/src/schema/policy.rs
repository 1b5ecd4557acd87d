//! What passes derive for rules about a project's shape: which modules and packages use which, and where a
//! linter is turned off.

use super::Schema;
use crate::Layer::{Allowances, Dependencies, Modules};
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: MODULE_USE = "ModuleUse", DEPENDENCY = "Dependency", ALLOWANCE = "Allowance");
labels!(E: USES_MODULE, USES_AT, OF_MODULE);

pub(super) fn declare(s: &mut Schema) {
    let (module, used) = (&[L::MODULE], &[L::MODULE_USE]);

    s.connect(E::USES_MODULE, Modules, module, module, "To each other module of the workspace that it imports from, or whose items it calls or names; once per pair.");
    s.declare(L::MODULE_USE, Modules, "Stands for one `USES_MODULE` edge. Its place is the first use of the strongest kind, outside tests if there is one.")
        .one_of(key::KIND, &["direct", "lazy", "type", "indirect"], "Strongest first: an import or a path; an import on demand; an import of types that does not run; or only by way of a value, a macro or another module's export.")
        .string(key::NAME, "The name that is used there.")
        .list(key::CYCLE, "On the shortest way round a cycle, the qnames of all the modules that reach each other. Cycles are of `direct` uses outside tests, between modules of which neither holds the other.")
        .int(key::POSITION, "Its 1-based place on that way; 0 elsewhere.")
        .in_code();
    s.connect(E::USES_AT, Modules, module, used, "From the module that uses another.");
    s.connect(E::OF_MODULE, Modules, used, module, "To the module that is used.");
    s.extend(L::IMPORT, Modules).string(key::MISSING_FROM, "The qname of the workspace module that it takes a name from, if that is read whole and lacks the name.");

    s.declare(L::DEPENDENCY, Dependencies, "One ordinary dependency of a workspace package. Its place is its name in the manifest.")
        .string(key::NAME, "As in the manifest.")
        .string(key::CRATE, "The package that declares it.")
        .flag(key::IS_USED, "The package's code or settings name it or one of its items, or it may be needed without that, as by a feature or as another's peer.")
        .placed();

    s.declare(
        L::ALLOWANCE,
        Allowances,
        "The lines of a file in which a comment or an attribute turns another tool's lints off.",
    )
    .list(key::NAMES, "The lints, as that tool spells them; `*` for all.")
    .position(key::END_LINE, "Its last line.")
    .placed();
}
