//! Every catalog query on ripgrep and on the ra_ap crates, with the facts loaded by a first run.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Bench, Checkout, Sample, Verdict};
use crate::shell::output;

pub struct Subject {
    pub corpus: &'static str,
    /// The seconds that a query may take.
    limit: f64,
    /// A much-used function, one that it leads to, a type, a trait, a field, and a file.
    function: &'static str,
    callee: &'static str,
    ty: &'static str,
    contract: &'static str,
    field: &'static str,
    file: &'static str,
}

pub const SUBJECTS: [Subject; 2] = [
    Subject {
        corpus: "ripgrep",
        limit: 1.0,
        function: "globset::glob::Glob::new",
        callee: "globset::glob::GlobBuilder::build",
        ty: "globset::glob::Glob",
        contract: "grep_matcher::Matcher",
        field: "globset::glob::Glob::tokens",
        file: "ignore/src/walk.rs",
    },
    Subject {
        corpus: "ra_ap",
        limit: 5.0,
        function: "ra_ap_hir_expand::name::Name::as_str",
        callee: "ra_ap_intern::symbol::Symbol::as_str",
        ty: "ra_ap_hir_expand::name::Name",
        contract: "ra_ap_syntax::ast::AstNode",
        field: "ra_ap_hir_expand::name::Name::symbol",
        file: "ra_ap_hir/src/semantics.rs",
    },
];

/// The queries that an editor or an agent asks while it waits, and their limit on ripgrep.
const INTERACTIVE: &[&str] = &[
    "affected-tests",
    "blast-radius",
    "call-path",
    "co-changed",
    "context",
    "outline",
    "rename-sites",
    "similar-items",
];
const INTERACTIVE_LIMIT: f64 = 0.3;

/// The queries that are about a change.
const COMPARING: &[&str] = &["affected-tests", "co-changed"];

/// The concept that [`Subject::lay_out`] defines, which is also the default of `money-path`.
const CONCEPT: &str = "MoneyPath";

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut failures = Vec::new();
    for subject in &SUBJECTS {
        let checkout = subject.lay_out()?;
        let catalog: Value = output(&mut bench.cfdb(&["run", "--format=json"], &checkout))?.parse()?;
        for query in catalog["queries"].as_array().context("`cfdb run` lists no queries")? {
            let name = query["name"].as_str().unwrap_or_default();
            let is_interactive = subject.corpus == "ripgrep" && INTERACTIVE.contains(&name);
            let limit = if is_interactive { INTERACTIVE_LIMIT } else { subject.limit };
            match time(bench, subject, &checkout, query) {
                Ok(sample) => bench.report(
                    &format!("{}: `run {name}`", subject.corpus),
                    sample,
                    Verdict::within(sample, limit),
                ),
                Err(error) => failures.push(format!("{}, {name}: {error:#}", subject.corpus)),
            }
        }
    }
    ensure!(failures.is_empty(), "\n{}", failures.join("\n"));
    Ok(())
}

fn time(bench: &Bench, subject: &Subject, checkout: &Checkout, query: &Value) -> Result<Sample> {
    let name = query["name"].as_str().unwrap_or_default();
    let mut params = Vec::from_iter(COMPARING.contains(&name).then(|| "--since=HEAD".to_owned()));
    for param in query["params"].as_array().into_iter().flatten().filter(|param| param["default"].is_null()) {
        let key = param["name"].as_str().unwrap_or_default();
        let value = subject.value(name, key, param["type"].as_str().unwrap_or_default());
        params.push(format!(
            "--param={key}={}",
            value.with_context(|| format!("no sample value for `{key}`"))?
        ));
    }
    let command = || {
        let mut command = bench.cfdb(&["run", name, "--format=json"], checkout);
        command.args(&params);
        Ok(command)
    };
    Sample::of(&mut command()?)?;
    bench.time(command)
}

impl Subject {
    /// A copy with what the passes read: a concept, a commit, and a change since.
    pub fn lay_out(&self) -> Result<Checkout> {
        let checkout = Checkout::of(self.corpus)?;
        let concepts = checkout.workspace.join(".cfdb/concepts");
        fs::create_dir_all(&concepts)?;
        let (ty, function) = (self.ty, self.function);
        let concept =
            format!("[[concept]]\nname = '{CONCEPT}'\nitems = ['{ty}::.*']\ncanonical = ['{function}']\n");
        fs::write(concepts.join("sample.toml"), concept)?;
        checkout.commit()?;
        let edited = checkout.workspace.join(self.file);
        fs::write(&edited, fs::read_to_string(&edited)? + "\nfn added_since_the_commit() {}\n")?;
        Ok(checkout)
    }

    /// A value for a query's required parameter.
    fn value(&self, query: &str, name: &str, ty: &str) -> Option<&str> {
        Some(match (name, ty) {
            ("must", _) if query.contains("implement") => self.contract,
            ("must" | "to", _) => self.callee,
            ("field", _) => self.field,
            (_, "symbol" | "symbols") => self.function,
            (_, "concept" | "concepts") => CONCEPT,
            ("file", _) => self.file,
            // Each `file` declares a variable there.
            ("line", _) => "616",
            ("value" | "old_name", _) => "name",
            ("type_name", _) => ".*Builder",
            ("field_name", _) => ".*name",
            ("required_type", _) => "String",
            ("like", _) => "fn parse(text: &str) -> Config",
            (_, "string") => "name",
            _ => return None,
        })
    }
}
