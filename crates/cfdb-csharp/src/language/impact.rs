//! How projects and `dotnet test` carry a change to a test.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{
    AttributeRole, Callees, Impact, Runner, SelectedTest, TestName, last_segment, qualifier,
};
use cfdb_core::schema::CallKind;
use cfdb_core::{Node, key};

use super::CSharp;
use crate::frameworks::ALL_TESTS;
use crate::outline::is_test_attribute;

pub(super) const RUNNERS: &[Runner] = &[Runner {
    name: "dotnet-test",
    help: "Arguments for `dotnet test`",
    arguments: |tests| (arguments(tests), None),
}];

impl Impact for CSharp {
    fn runs_top_level(&self) -> bool {
        false
    }

    fn runs_what_it_reads(&self) -> bool {
        true
    }

    /// A container, a serializer or a test runner may make any class that is named.
    fn is_called_by_runtime(&self, method: &Node) -> bool {
        !method.get(key::IMPLICIT_USE).is_empty() || method.get(key::IS_CONSTRUCTOR)
    }

    fn attribute_role(&self, name: &str) -> Option<AttributeRole> {
        match last_segment(name).trim_end_matches("Attribute") {
            "ModuleInitializer" | "AssemblyInitialize" | "AssemblyCleanup" | "SetUpFixture" => {
                Some(AttributeRole::Ambient)
            }
            "SuppressMessage" | "ExcludeFromCodeCoverage" | "DebuggerStepThrough" | "DebuggerDisplay" => {
                Some(AttributeRole::Inert)
            }
            "TestClass" | "TestFixture" | "InlineData" | "MemberData" | "ClassData" | "DataRow" | "Trait"
            | "Category" => Some(AttributeRole::Test),
            name => is_test_attribute(name).then_some(AttributeRole::Test),
        }
    }

    fn callees(&self, site: &Node) -> Callees {
        match site.get(key::UNBOUND) {
            "" | "supposed" => Callees::None,
            _ if site.get(key::KIND) != CallKind::Method => Callees::Any,
            _ if site.get(key::SOUGHT).is_empty() => Callees::Methods,
            _ => Callees::None,
        }
    }

    fn test_name<'a>(&self, qname: &'a str, _: &str) -> Option<TestName<'a>> {
        Some(TestName { target: "dotnet".to_owned(), selectors: vec![selector(qname)] })
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        let name = file.file_name()?.to_lowercase();
        let endings = [
            ".csproj",
            ".props",
            ".targets",
            ".projitems",
            ".runsettings",
            "global.json",
            "nuget.config",
            "packages.lock.json",
        ];
        file.parent().filter(|_| endings.iter().any(|ending| name.ends_with(ending)))
    }
}

/// A test's class and method. What stands before those is left out, since runners spell a nested class with `+`.
fn selector(qname: &str) -> &str {
    if last_segment(qname) == ALL_TESTS {
        return last_segment(qualifier(qname));
    }
    qname[qualifier(qualifier(qname)).len()..].trim_start_matches('.')
}

/// There is no filter if some tests' names are not known.
fn arguments(tests: &[SelectedTest<'_>]) -> Vec<String> {
    if tests.iter().any(|test| test.kind != "test") {
        return Vec::new();
    }
    let parts =
        BTreeSet::from_iter(tests.iter().map(|test| format!("FullyQualifiedName~{}", selector(test.qname))));
    let filter = if tests.is_empty() {
        "FullyQualifiedName=no.test".to_owned()
    } else {
        Vec::from_iter(parts).join("|")
    };
    vec!["--filter".to_owned(), filter]
}
