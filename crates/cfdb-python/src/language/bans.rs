//! The bans in the settings of Ruff and import-linter, and the comments that turn them off.

use cfdb_core::language::{Allowance, Ban, Banned, Bans, ReadText, literal_pattern};
use cfdb_core::schema::ItemKind;
use toml::Value;

use crate::ini::Ini;
use crate::project::{self, at, entries, strings};
use crate::standard;

/// The names under which Ruff turns its rule for banned APIs off.
const RUFF_LINTS: [&str; 5] = ["TID251", "TID25", "TID2", "TID", "ALL"];

/// One contract of import-linter: each key with its lines.
type Contract = Vec<(String, Vec<String>)>;

pub(super) fn read(files: &[String], read: ReadText<'_>) -> Bans {
    let mut bans = Bans::default();
    let tops = files
        .iter()
        .map(|path| project::split(path))
        .filter(|(_, name)| ["pyproject.toml", "setup.cfg"].contains(name));
    for folder in std::collections::BTreeSet::from_iter(tops.map(|(folder, _)| folder).chain([""])) {
        for name in ["pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", ".importlinter"] {
            let source = project::join(folder, name);
            let Some(text) = read(&source) else { continue };
            let text = text.trim_start_matches('\u{feff}');
            if !name.ends_with(".toml") {
                ini_contracts(&Ini::parse(text))
                    .iter()
                    .for_each(|contract| add_contract(&mut bans, &source, contract));
                continue;
            }
            let Ok(settings) = text.parse().map(Value::Table) else {
                bans.skipped.push(format!("{source} is not valid TOML"));
                continue;
            };
            let ruff = if name == "pyproject.toml" { at(&settings, "tool.ruff") } else { Some(&settings) };
            ruff.into_iter().for_each(|ruff| add_ruff(&mut bans, &source, ruff));
            toml_contracts(&settings).iter().for_each(|contract| add_contract(&mut bans, &source, contract));
        }
    }
    bans
}

/// `# noqa`, and `# ruff: noqa` for a whole file.
pub(super) fn allowances(source: &str) -> Vec<Allowance> {
    let allowance = |(line, text): (u32, &str)| {
        let mut comments = text.split('#').skip(1).map(str::trim);
        let comment = comments.find(|it| {
            it.to_ascii_lowercase().replace(' ', "").trim_start_matches("ruff:").starts_with("noqa")
        })?;
        let codes = comment[comment.to_ascii_lowercase().find("noqa")? + "noqa".len()..]
            .trim_start()
            .strip_prefix(':');
        let lints =
            codes.into_iter().flat_map(|codes| codes.split([',', ' '])).filter(|code| !code.is_empty());
        let lines = if comment.starts_with("ruff") { 1..=source.lines().count() as u32 } else { line..=line };
        Some(Allowance { lints: lints.map(str::to_owned).collect(), lines })
    };
    (1..).zip(source.lines()).filter_map(allowance).collect()
}

pub(super) fn example(qname: &str, kind: Option<ItemKind>) -> Vec<(String, String)> {
    let is_dotted = qname.contains('.')
        && qname
            .split('.')
            .all(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    if !is_dotted {
        return Vec::new();
    }
    let mut rests = qname.match_indices('.').map(|(at, _)| at);
    let class = rests.find(|&at| crate::check::is_class_name(standard::root(&qname[at + 1..])));
    let is_module = |end: &usize| standard::find(&qname[..*end]).is_some();
    let standard = qname.rmatch_indices('.').map(|(at, _)| at).find(is_module);
    let module = &qname[..standard.or(class).or(qname.rfind('.')).unwrap_or(0)];
    let call = if matches!(kind, Some(ItemKind::Const | ItemKind::Static | ItemKind::TypeAlias)) {
        ""
    } else {
        "()"
    };
    vec![(
        "example.py".to_owned(),
        format!("import {module}\n\n\ndef example():\n    return {qname}{call}  # cfdb:match\n"),
    )]
}

fn add_ruff(bans: &mut Bans, source: &str, ruff: &Value) {
    let folder = project::split(source).0;
    for table in ["lint.", ""] {
        let ignores = ["per-file-ignores", "extend-per-file-ignores"]
            .into_iter()
            .flat_map(|key| entries(ruff, &format!("{table}{key}")));
        let is_ignored = |codes: &Value| {
            codes
                .as_array()
                .into_iter()
                .flatten()
                .any(|it| it.as_str().is_some_and(|it| RUFF_LINTS.contains(&it)))
        };
        let except: Vec<String> = ignores
            .filter(|(_, codes)| is_ignored(codes))
            .map(|(glob, _)| glob_pattern(folder, glob))
            .collect();
        for (name, entry) in entries(ruff, &format!("{table}flake8-tidy-imports.banned-api")) {
            // Of a package that is not read, a name may be a module or something in one.
            let is_module = !name.contains('.') || standard::find(name).is_some();
            let (module, last) = name.rsplit_once('.').unwrap_or_default();
            let mut targets = vec![if is_module { within(name) } else { Banned::Symbol(name.to_owned()) }];
            if !is_module && !standard::has_root_of(name) {
                targets.push(within(name));
            } else if is_module && !module.is_empty() {
                targets.push(Banned::Import { path: literal_pattern(module), names: vec![last.to_owned()] });
            }
            bans.found.extend(targets.into_iter().map(|target| Ban {
                id: "ruff-banned-api".to_owned(),
                source: source.to_owned(),
                target,
                reason: strings(entry, "msg").next().unwrap_or_default().to_owned(),
                is_warning: false,
                lints: RUFF_LINTS.map(str::to_owned).into(),
                files: if folder.is_empty() {
                    String::new()
                } else {
                    format!("{}/.*", literal_pattern(folder))
                },
                except: except.join("|"),
            }));
        }
    }
}

fn add_contract(bans: &mut Bans, source: &str, contract: &Contract) {
    let lines = |key: &str| contract.iter().find(|entry| entry.0 == key).map_or(&[][..], |entry| &entry.1);
    let first = |key| lines(key).first().map_or("", String::as_str);
    // Each module, with one that it must not import.
    let mut pairs = Vec::<(String, String)>::new();
    match first("type") {
        "forbidden" => {
            let forbidden = lines("forbidden_modules");
            pairs.extend(
                lines("source_modules")
                    .iter()
                    .flat_map(|from| forbidden.iter().map(|to| (from.clone(), to.clone()))),
            );
        }
        "layers" => {
            let containers: Vec<String> =
                lines("containers").iter().map(|container| format!("{container}.")).collect();
            for container in if containers.is_empty() { vec![String::new()] } else { containers } {
                pairs.extend(
                    layer_pairs(lines("layers"))
                        .map(|(from, to)| (container.clone() + from, container.clone() + to)),
                );
            }
        }
        "independence" => {
            let modules = lines("modules");
            pairs.extend(modules.iter().flat_map(|from| {
                modules.iter().filter(move |to| *to != from).map(|to| (from.clone(), to.clone()))
            }));
        }
        other => {
            return bans.skipped.push(format!(
                "{source}: import-linter's contract `{}` is of the type `{other}`",
                first("name")
            ));
        }
    }
    let words = first("name").split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let id = ["import-linter"].into_iter().chain(words).collect::<Vec<_>>().join("-").to_lowercase();
    let ignored = lines("ignore_imports")
        .iter()
        .filter_map(|line| line.split_once("->"))
        .map(|(from, to)| (from.trim(), to.trim()));
    for (from, to) in pairs {
        let excused = ignored.clone().filter(|(_, imported)| {
            imported.contains('*') || format!("{imported}.").starts_with(&format!("{to}."))
        });
        let except: Vec<String> = excused
            .map(|(importer, _)| format!("(.*/)?{}(/__init__)?[.]pyi?", module_pattern(importer, "/")))
            .collect();
        bans.found.push(Ban {
            id: id.clone(),
            source: source.to_owned(),
            target: Banned::Module(format!("{}([.].*)?", module_pattern(&to, "[.]"))),
            reason: first("name").to_owned(),
            is_warning: false,
            lints: Vec::new(),
            files: format!("(.*/)?{}([.]pyi?|/.*)", module_pattern(&from, "/")),
            except: except.join("|"),
        });
    }
}

/// A layer must not import a higher one, nor one beside it if `|` stands between them.
fn layer_pairs(layers: &[String]) -> impl Iterator<Item = (&str, &str)> {
    let modules = layers.iter().enumerate().flat_map(|(level, layer)| {
        layer
            .split(['|', ':'])
            .map(move |module| (level, layer.contains('|'), module.trim().trim_matches(['(', ')'])))
    });
    modules.clone().flat_map(move |(level, is_apart, from)| {
        let forbidden = modules
            .clone()
            .filter(move |&(other, _, to)| other < level || (other == level && is_apart && to != from));
        forbidden.map(move |(.., to)| (from, to))
    })
}

fn ini_contracts(ini: &Ini) -> Vec<Contract> {
    let sections = ini.0.iter().filter(|(name, _)| name.starts_with("importlinter:contract:"));
    let lines = |value: &str| value.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
    sections.map(|(_, keys)| keys.iter().map(|(key, value)| (key.clone(), lines(value))).collect()).collect()
}

fn toml_contracts(settings: &Value) -> Vec<Contract> {
    let tables = at(settings, "tool.importlinter.contracts").and_then(Value::as_array).into_iter().flatten();
    let contract = |table: &Value| {
        let keys = table.as_table().into_iter().flat_map(toml::Table::keys);
        keys.map(|key| (key.clone(), strings(table, key).map(str::to_owned).collect())).collect()
    };
    tables.map(contract).collect()
}

/// The imports of a module, and of those in it.
fn within(module: &str) -> Banned {
    Banned::Module(format!("{}([.].*)?", literal_pattern(module)))
}

/// A regex for a dotted name in which `*` stands for one name and `**` for several.
fn module_pattern(module: &str, separator: &str) -> String {
    let names = module.split('.').map(|name| match name {
        "*" => "[^./]+".to_owned(),
        "**" => ".+".to_owned(),
        _ => literal_pattern(name),
    });
    names.collect::<Vec<_>>().join(separator)
}

/// Ruff matches a pattern with a file's name, and with its path from the settings. Its `*` also matches a `/`.
fn glob_pattern(folder: &str, glob: &str) -> String {
    let pattern = literal_pattern(glob)
        .replace(r"\*\*/", "(.*/)?")
        .replace(r"\*\*", ".*")
        .replace(r"\*", ".*")
        .replace(r"\?", ".");
    let pattern = if pattern.contains(r"\{") {
        pattern.replace(r"\{", "(").replace(r"\}", ")").replace(',', "|")
    } else {
        pattern
    };
    match (glob.contains('/'), folder) {
        (false, _) => format!("(.*/)?{pattern}"),
        (true, "") => pattern,
        (true, _) => format!("{}/{pattern}", literal_pattern(folder)),
    }
}
