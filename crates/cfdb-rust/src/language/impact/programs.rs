//! The calls that start a program, and the names of the workspace's programs.

use cfdb_core::language::Launch;
use cfdb_core::{Node, key};

/// Whoever calls these means a program of the workspace.
const CARGO_HELPERS: &[&str] = &["cargo_bin", "cargo_bin_cmd", "cargo_run", "get_cargo_bin"];
/// The ends of the paths that start any program.
const LAUNCHERS: &[&str] = &["Command::new", "TestCases::new", "CargoBuild::new", "cmd"];
/// Programs that a test may start in order to run another.
const GO_BETWEENS: &[&str] = &["cargo", "sh", "bash", "env", "cmd", "timeout"];

pub(super) fn started_at(item: &Node) -> Option<String> {
    let target = item.get(key::QNAME).split("::").next()?;
    (item.get(key::NAME) == "main").then(|| normalized(target))
}

pub(super) fn named_by(literal: &str) -> Option<String> {
    literal.strip_prefix("CARGO_BIN_EXE_").map(normalized)
}

pub(super) fn may_launch(callee: &str) -> bool {
    CARGO_HELPERS.contains(&callee) || is_launcher(callee)
}

pub(super) fn launch<'a>(
    site: &Node,
    callees: &[&Node],
    string_at: &dyn Fn(i64, i64) -> Option<&'a str>,
) -> Option<Launch> {
    let name = site.get(key::CALLEE_NAME);
    let mut paths = callees.iter().map(|callee| callee.get(key::QNAME)).chain([site.get(key::CALLEE_PATH)]);
    let is_outside = callees.iter().all(|callee| callee.get(key::IS_EXTERN));
    let is_launch_by_test = site.get(key::IS_TEST) && is_outside && paths.any(is_launcher);
    if !is_launch_by_test && !CARGO_HELPERS.contains(&name) {
        return None;
    }
    let first_argument = string_at(site.get(key::LINE), site.get(key::COL) + name.len() as i64 + 1);
    Some(match first_argument {
        None => Launch::Computed,
        Some(program) if GO_BETWEENS.contains(&program) => Launch::Any,
        Some(path) => Launch::Named(normalized(path.rsplit('/').next()?.trim_end_matches(".exe"))),
    })
}

fn is_launcher(path: &str) -> bool {
    LAUNCHERS.iter().any(|end| path.ends_with(end)) && !path.starts_with("clap")
}

/// A qname spells a target's hyphens as underscores.
fn normalized(program: &str) -> String {
    program.replace('-', "_")
}
