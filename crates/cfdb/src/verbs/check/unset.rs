//! Lets a folder of all the ready rules run, although some of them mean nothing without settings.

use super::CheckRequest;
use crate::ask::question::given_params;
use crate::ask::rule::{BUNDLED_RULES, RuleFile};
use crate::report::{Diagnostic, Severity};
use crate::workspace::config::Config;

/// Takes out the ready rules that lack a parameter and that nobody chose, with a warning for each. One that is
/// named, has been edited, is among the workspace's own rules or is the only rule stays, and so is an error.
pub(super) fn leave_out(
    files: &mut Vec<RuleFile>,
    request: &CheckRequest,
    config: &Config,
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if request.rules.is_empty() || files.len() == 1 {
        return warnings;
    }
    files.retain(|file| {
        let Ok(rule) = &file.rule else { return true };
        let is_chosen = file.file.starts_with(".cfdb/")
            || request.rules.iter().any(|named| named.file_stem() == Some(&file.id))
            || BUNDLED_RULES.iter().all(|(_, text)| *text != rule.text);
        let given = given_params(&rule.id, &request.ask, config);
        let unset = rule.parameters.iter().find(|it| it.default.is_none() && !given.contains_key(&it.name));
        let Some(name) = unset.filter(|_| !is_chosen).map(|it| &it.name) else { return true };
        let message = format!("`{}` did not run, since it needs the parameter `{name}`", rule.id);
        let warning = Diagnostic::new(Severity::Warning, "rule_left_out", message);
        warnings.push(warning.with_help(format!("pass --param {name}=…")));
        false
    });
    warnings
}
