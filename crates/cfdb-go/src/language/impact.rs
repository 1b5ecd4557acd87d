//! How packages and `go test` carry a change to a test.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{Callees, Impact, Launch, Runner, SelectedTest, TestName};
use cfdb_core::schema::{GapKind, ItemKind};
use cfdb_core::{Node, key};

use super::Go;
use super::binding::is_of_member;
use crate::frameworks::is_test_name;

pub(super) const RUNNERS: &[Runner] = &[Runner {
    name: "go-test",
    help: "Arguments for `go test`",
    arguments: |tests| (arguments(tests), None),
}];

impl Impact for Go {
    fn builds_folder_as_one(&self) -> bool {
        true
    }

    fn is_called_by_runtime(&self, method: &Node) -> bool {
        !method.get(key::IMPLICIT_USE).is_empty()
    }

    fn callees(&self, site: &Node) -> Callees {
        match is_of_member(site) {
            _ if site.get(key::UNBOUND).is_empty() => Callees::None,
            true if !site.get(key::SOUGHT).is_empty() => Callees::None,
            true => Callees::Methods,
            false => Callees::Any,
        }
    }

    fn is_test_file(&self, path: &str) -> bool {
        path.ends_with("_test.go")
    }

    fn test_name<'a>(&self, qname: &'a str, target_kind: &str) -> Option<TestName<'a>> {
        let (package, name) =
            qname.rsplit_once('.').filter(|(_, name)| is_test_name(name)).unwrap_or((qname, ""));
        let target = package.strip_suffix("_test").filter(|_| target_kind == "test").unwrap_or(package);
        Some(TestName { target: target.to_owned(), selectors: vec!["", name] })
    }

    fn program_of(&self, item: &Node) -> Option<String> {
        let package =
            item.get(key::QNAME).strip_suffix(".main").filter(|_| item.get(key::KIND) == ItemKind::Fn)?;
        package.rsplit('/').next().map(str::to_owned)
    }

    fn may_launch(&self, callee: &str) -> bool {
        matches!(callee, "Command" | "CommandContext" | "StartProcess")
    }

    /// A test that starts a program may have built any of the module's.
    fn launch<'a>(
        &self,
        site: &Node,
        callees: &[&Node],
        _: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        let is_standard = callees.iter().any(|callee| callee.get(key::QNAME).starts_with("os"));
        (site.get(key::IS_TEST) && is_standard && self.may_launch(site.get(key::CALLEE_NAME)))
            .then_some(Launch::Any)
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        file.parent()
            .filter(|_| matches!(file.file_name(), Some("go.mod" | "go.sum" | "go.work" | "go.work.sum")))
    }

    fn is_built(&self, gap: &Node) -> bool {
        gap.get(key::KIND) != GapKind::SkippedFile
            || gap.get(key::IS_BLOCKING)
            || !gap.get(key::NAMES).is_empty()
    }
}

/// One filter holds for all the packages, so there is none if any has tests whose names are not known.
fn arguments(tests: &[SelectedTest<'_>]) -> Vec<String> {
    if tests.is_empty() {
        return vec!["-run=^$".to_owned(), "./...".to_owned()];
    }
    let needs_filter =
        tests.iter().any(|test| !test.selector.is_empty()) && tests.iter().all(|test| test.kind == "test");
    let names = BTreeSet::from_iter(tests.iter().filter_map(|test| test.qname.rsplit('.').next()));
    let filter = needs_filter.then(|| format!("-run=^({})$", Vec::from_iter(names).join("|")));
    let packages = BTreeSet::from_iter(tests.iter().map(|test| test.target.to_owned()));
    filter.into_iter().chain(packages).collect()
}
