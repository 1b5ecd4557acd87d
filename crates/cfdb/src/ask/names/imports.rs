//! A query that takes `IMPORTS` for the dependencies between modules.

use cfdb_core::{EdgeLabel, Label};
use cfdb_store::Vetted;
use cfdb_store::outline::Step;

use crate::ask::rule::Rule;
use crate::report::{Diagnostic, Severity};

/// Says so if a query follows `IMPORTS` from modules to modules, and to nothing else.
pub(super) fn between_modules(rule: &Rule, vetted: &Vetted) -> Option<Diagnostic> {
    let patterns = &vetted.outline.patterns;
    let steps = patterns.iter().flat_map(|pattern| pattern.steps.iter().map(move |step| (pattern, step)));
    let imports = steps.filter(|(_, step): &(_, &Step)| step.has(EdgeLabel::IMPORTS));
    let to_modules =
        Vec::from_iter(imports.map(|(it, step)| it.nodes[&step.to].iter().all(|it| *it == Label::MODULE)));
    (!to_modules.is_empty() && !to_modules.contains(&false)).then(|| {
        let message =
            "`IMPORTS` leads to a module only where the whole module is imported, and not one of its names";
        let at = rule.text.rfind(EdgeLabel::IMPORTS.as_str()).unwrap_or(0);
        Diagnostic::new(Severity::Warning, "imports_between_modules", message)
            .at(rule.place(at..at + EdgeLabel::IMPORTS.as_str().len()))
            .with_help("follow `USES_MODULE`, which any import, call or use of a type makes")
    })
}
