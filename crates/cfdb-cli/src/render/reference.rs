//! The generated parts of the manual. Their text is cfdb's own Markdown, so it is not escaped.

use cfdb::{CatalogEntry, Cfdb, Parameter, ReadyRule, Result, SupportedLanguage};

use crate::args::Topic;

/// A longer default, which is always a regex, is left to the query's file.
const LONGEST_DEFAULT: usize = 50;

pub fn reference(cfdb: &Cfdb, topic: Topic) -> Result<String> {
    Ok(match topic {
        Topic::Catalog => catalog(&cfdb.catalog()?),
        Topic::ReadyRules => ready_rules(&ReadyRule::all()),
        Topic::Languages => languages(&SupportedLanguage::all()),
        Topic::PageLicences => cfdb_server::PAGE_LICENCES.to_owned(),
    })
}

fn catalog(queries: &[CatalogEntry]) -> String {
    let mut page = head(&["Query", "Gives"]);
    page.extend(queries.iter().map(|query| row(&[link(query), query.summary.clone()])));
    page.extend(queries.iter().map(|query| section(query, "../examples/queries")));
    page
}

fn ready_rules(rules: &[ReadyRule]) -> String {
    let mut page = head(&["Rule", "Requires", "Languages"]);
    for ReadyRule { entry, languages } in rules {
        page += &row(&[link(entry), entry.summary.clone(), languages.join(", ")]);
    }
    page.extend(rules.iter().map(|rule| section(&rule.entry, "../rules")));
    page
}

fn languages(all: &[SupportedLanguage]) -> String {
    let mut page =
        head(&["Language", "In `languages`", "Files", "Manifests", "Test runners", "Ready rules", "`--hir`"]);
    for SupportedLanguage { spec, ready_rules } in all {
        page += &row(&[
            format!("[{}]({}.md)", spec.titles.join(", "), spec.family()),
            format!("`{}`", spec.family()),
            codes(spec.extensions.iter().map(|(extension, _)| format!(".{extension}"))),
            codes(spec.manifests.iter()),
            codes(spec.runners.iter().map(|runner| runner.name)),
            ready_rules.to_string(),
            if spec.has_helper { "yes" } else { "" }.to_owned(),
        ]);
    }
    page
}

fn section(CatalogEntry { name, doc, params, .. }: &CatalogEntry, folder: &str) -> String {
    let mut text = format!("\n## {name}\n\n{}\n\n", doc.trim());
    text.extend(params.iter().map(parameter));
    text + &format!("- Source: [{name}.cypher]({folder}/{name}.cypher)\n")
}

fn parameter(Parameter { name, ty, default, doc, .. }: &Parameter) -> String {
    let default = match default.as_ref().map(ToString::to_string) {
        None => "required".to_owned(),
        Some(value) if value.len() > LONGEST_DEFAULT => "with a default".to_owned(),
        Some(value) => format!("default `{value}`"),
    };
    format!("{}\n", format!("- `{name}` ({}, {default}). {doc}", ty.name()).trim_end())
}

fn link(entry: &CatalogEntry) -> String {
    format!("[`{0}`](#{0})", entry.name)
}

fn codes(words: impl Iterator<Item = impl std::fmt::Display>) -> String {
    Vec::from_iter(words.map(|word| format!("`{word}`"))).join(" ")
}

fn head(columns: &[&str]) -> String {
    format!("| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()))
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|"))).join(" | "))
}
