//! How Python and pytest carry a change to a test.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{Impact, Launch, Runner, SelectedTest};
use cfdb_core::{Node, key};

use super::{Python, is_special};
use crate::project::{self, REQUIREMENTS};

pub(super) const RUNNERS: &[Runner] =
    &[Runner { name: "pytest", help: "Arguments for `pytest`", arguments: |tests| (pytest(tests), None) }];

/// The files that say how everything below their folder is built or tested.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "pyproject.toml", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini", "Pipfile", "Pipfile.lock", "poetry.lock",
    "uv.lock", "pdm.lock", "pylock.toml", ".python-version",
];

/// The starts of the names of methods that a runner or the standard library calls.
const HOOKS: &[&str] = &[
    "setup",
    "teardown",
    "setUp",
    "tearDown",
    "asyncSetUp",
    "asyncTearDown",
    "_missing_",
    "_generate_next_value_",
];

/// The starts of the qnames of what starts a program.
const LAUNCHERS: &[&str] =
    &["subprocess.", "os.system", "os.popen", "os.exec", "os.spawn", "asyncio.create_subprocess", "runpy."];

impl Impact for Python {
    fn runs_outer_packages(&self) -> bool {
        true
    }

    fn runs_what_it_reads(&self) -> bool {
        true
    }

    fn is_called_by_runtime(&self, method: &Node) -> bool {
        let name = method.get(key::NAME);
        is_special(name) || HOOKS.iter().any(|start| name.starts_with(start))
    }

    fn is_test_file(&self, path: &str) -> bool {
        project::is_test_file(path) && !path.ends_with("tests.py")
    }

    /// Django loads these by their names.
    fn is_mock(&self, path: &Utf8Path) -> bool {
        let names = [
            "settings",
            "migrations",
            "templatetags",
            "apps.py",
            "middleware",
            "settings.py",
            "middleware.py",
        ];
        path.iter().any(|name| names.contains(&name))
    }

    fn may_launch(&self, callee: &str) -> bool {
        LAUNCHERS.iter().any(|start| callee.starts_with(start))
    }

    fn launch<'a>(
        &self,
        site: &Node,
        callees: &[&Node],
        _: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        let is_launch =
            site.get(key::IS_TEST) && callees.iter().any(|callee| self.may_launch(callee.get(key::QNAME)));
        is_launch.then_some(Launch::Script)
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        let listed =
            REQUIREMENTS.iter().map(|(path, _)| path).chain(SETTINGS).find(|path| file.ends_with(path))?;
        file.ancestors().nth(1 + listed.matches('/').count())
    }
}

/// Each test's node id, or its file if it has none.
fn pytest(tests: &[SelectedTest<'_>]) -> Vec<String> {
    // Any filter that selects no test makes pytest fail.
    if tests.is_empty() {
        return vec!["--version".to_owned()];
    }
    let ids: BTreeSet<String> = tests.iter().map(node_id).collect();
    let is_covered = |id: &&String| id.match_indices("::").any(|(at, _)| ids.contains(&id[..at]));
    ids.iter()
        .filter(|id| !is_covered(id))
        .map(|id| format!("{}{id}", if id.starts_with(['-', '@']) { "./" } else { "" }))
        .collect()
}

fn node_id(test: &SelectedTest<'_>) -> String {
    // The qname starts with the module's, which is some last part of the file's path.
    let module = test.file.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
    let starts = std::iter::once(0).chain(module.match_indices('.').map(|(at, _)| at + 1));
    let path =
        starts.into_iter().find_map(|start| test.qname.strip_prefix(&module[start..])?.strip_prefix('.'));
    match path.filter(|path| test.kind == "test" && *path != crate::lower::TOP_LEVEL) {
        Some(path) => format!("{}::{}", test.file, path.replace('.', "::")),
        None => test.file.to_owned(),
    }
}
