//! What `query`, `run`, `check` and `test` share: a query with its parameters bound, vetted against
//! the schema and then against the facts.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8Path;
use cfdb_core::store::{Param, Params, StoreBackend};
use cfdb_core::{Error, ErrorKind, Layer, Place, Result, schema, suggest};
use cfdb_store::{Level, Store, Vetted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ask::rule::{ParamType, Rule};
use crate::ask::{derived, doubt, names};
use crate::report::{Diagnostic, Severity, Table, text};
use crate::snapshot::{Snapshot, Wants};
use crate::workspace::config::Config;

/// Lists, bound as list parameters.
pub type Sets = BTreeMap<String, Vec<Value>>;

/// What any question can be asked with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Ask {
    /// Read this stored snapshot instead of the working tree.
    pub keyspace: Option<String>,
    pub params: Params,
    pub sets: Sets,
    /// A revision or keyspace to compare with.
    pub since: Option<String>,
    /// Return at most this many rows. It never changes a verdict.
    pub limit: Option<usize>,
    /// In seconds, for each query.
    pub timeout: Option<f64>,
    /// For a query, attach each row's source: an item's whole span, or this many lines around a site.
    pub source: Option<usize>,
    /// Answer as if this unified diff were applied to the working tree. Nothing is written there.
    pub patch: Option<String>,
    /// Skip this many rows. Pages of any size hold each row once.
    pub offset: Option<usize>,
    /// Spread a cut reply over files, and leave out the warnings that do not bear on the question.
    pub lean: bool,
    pub format: ReplyFormat,
}

/// How a reply is to be shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReplyFormat {
    #[default]
    Json,
    /// Lean text, grouped by file.
    #[serde(alias = "text")]
    Compact,
    /// The edits that the rows describe, as a unified diff.
    Patch,
}

/// Reads a TOML or JSON file whose keys each hold a list.
pub fn read_sets(path: &Utf8Path) -> Result<Sets> {
    let source = text::read(path)?;
    if path.extension() != Some("json") && !source.trim_start().starts_with('{') {
        return text::toml(path.as_str(), &source);
    }
    serde_json::from_str(&source).map_err(|error| {
        let mut place = Place::new(path.as_str(), error.line(), error.column());
        place.quote(&source);
        let fault = error.to_string();
        let fault = fault.rsplit_once(" at line ").map_or(fault.as_str(), |(fault, _)| fault);
        Error::new(ErrorKind::Config, fault)
            .at(place)
            .with_hint("a sets file is an object whose keys each hold a list")
    })
}

impl Ask {
    pub(crate) fn is_lean(&self) -> bool {
        self.lean || self.format == ReplyFormat::Compact
    }

    pub(crate) fn timeout(&self) -> Result<Option<Duration>> {
        let read = |seconds: f64| {
            let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
            timeout.ok_or_else(|| {
                Error::new(
                    ErrorKind::Usage,
                    format!("a timeout is a positive number of seconds, not {seconds}"),
                )
            })
        };
        self.timeout.map(read).transpose()
    }

    /// Refuses a parameter that none of the questions takes: mistyped, it would leave a default in force.
    pub(crate) fn refuse_unused<'a>(&self, questions: impl IntoIterator<Item = &'a Question>) -> Result<()> {
        let taken: BTreeSet<&str> = questions.into_iter().flat_map(Question::takes).collect();
        let Some(name) = self.params.keys().find(|name| !taken.contains(name.as_str())) else {
            return Ok(());
        };
        let mut hint = suggest::did_you_mean(name, taken.iter().copied());
        if hint.is_empty() && !taken.is_empty() {
            hint = format!("the parameters are: {}", taken.into_iter().collect::<Vec<_>>().join(", "));
        }
        Err(Error::new(ErrorKind::Usage, format!("nothing here takes a parameter `{name}`")).with_hint(hint))
    }
}

#[derive(Clone)]
pub(crate) struct Question {
    pub rule: Rule,
    pub params: Params,
    pub vetted: Vetted,
    /// An error among them means that the query runs, but that its answer is not to be trusted.
    pub problems: Vec<Diagnostic>,
}

/// A rule's own table of parameters in the settings, with its heading.
fn own_settings<'a>(
    id: &str,
    config: &'a Config,
) -> Option<(&'a toml::Spanned<String>, &'a serde_json::Map<String, serde_json::Value>)> {
    let (name, value) = config.settings.params.iter().find(|(name, _)| name.get_ref() == id)?;
    Some((name, value.as_object()?))
}

/// The parameters that a rule is asked with, and then those of the settings.
pub(crate) fn given_params(id: &str, ask: &Ask, config: &Config) -> Params {
    let shared = config.settings.params.iter().filter(|(_, value)| !value.is_object());
    let shared = shared.map(|(name, value)| (name.get_ref(), value));
    let set = shared.chain(own_settings(id, config).into_iter().flat_map(|(_, own)| own));
    let mut params: Params = set.map(|(name, value)| (name.clone(), Param::Value(value.clone()))).collect();
    params.extend(ask.sets.iter().map(|(name, list)| (name.clone(), Param::Value(list.clone().into()))));
    params.extend(ask.params.clone());
    params
}

impl Question {
    /// Binds the parameters: those asked with, then the settings', then the header's defaults.
    pub fn new(mut rule: Rule, ask: &Ask, config: &Config) -> Result<Self> {
        let (mut params, section) = (given_params(&rule.id, ask, config), own_settings(&rule.id, config));
        for declared in &rule.parameters {
            let (name, ty) = (&declared.name, declared.ty);
            let refuse = |fault: String| Error::new(ErrorKind::Usage, fault).at(declared.place.clone());
            let value = match params.get(name) {
                Some(Param::Text(text)) => ty.read(text).ok_or_else(|| format!("`{text}`")),
                Some(Param::Value(value)) => ty.admit(value.clone()).ok_or_else(|| value.to_string()),
                None => Ok(declared.default.clone().ok_or_else(|| {
                    let near = suggest::closest(name, params.keys().map(String::as_str))
                        .map(|near| format!(", not `{near}`"));
                    refuse(format!("`{}` needs the parameter `{name}`", rule.id))
                        .with_hint(format!("pass --param {name}=…{}", near.unwrap_or_default()))
                })?),
            };
            let value = value.map_err(|given| {
                refuse(format!("the parameter `{name}` is of type {}, which {given} is not", ty.name()))
            })?;
            params.insert(name.clone(), Param::Value(value));
        }

        derived::declare(&mut rule, &mut params)?;
        let vetted = cfdb_store::vet(&rule.text, &params);
        let mut question = Self { rule, params, vetted, problems: Vec::new() };
        question.take_problems()?;
        if let Some((heading, own)) = section
            && let Some(name) = own.keys().find(|name| !question.takes().any(|taken| taken == *name))
        {
            let error =
                Error::new(ErrorKind::Config, format!("`{}` takes no parameter `{name}`", question.rule.id));
            return Err(error
                .at(config.place(heading))
                .with_hint(suggest::did_you_mean(name, question.takes())));
        }
        Ok(question)
    }

    /// The value of its first parameter of a type.
    pub fn value_of(&self, ty: ParamType) -> Option<&Value> {
        derived::value_of(&self.rule, &self.params, ty)
    }

    /// The names of its parameters.
    pub fn takes(&self) -> impl Iterator<Item = &str> {
        self.rule
            .parameters
            .iter()
            .map(|p| p.name.as_str())
            .chain(self.vetted.parameters.iter().map(String::as_str))
    }

    pub fn layers(&self) -> BTreeSet<Layer> {
        let named = self.rule.parameters.iter().filter_map(|p| schema::table().node(p.ty.label()?));
        self.vetted.needs.layers().into_iter().chain(named.map(|node| node.layer)).collect()
    }

    /// What a snapshot must have for these questions. A query about the change needs `--since`.
    pub fn wants<'a>(questions: impl IntoIterator<Item = &'a Self>) -> Wants {
        let (mut layers, mut roots) = (BTreeSet::new(), BTreeSet::new());
        for question in questions {
            layers.extend(question.layers());
            layers.extend(super::change::reads(&question.vetted.needs));
            roots.extend(question.written_roots());
        }
        Wants { layers, roots: Some(roots) }
    }

    /// As [`Question::wants`], with what it takes to find their doubts too. Once the snapshot has facts,
    /// this may want more.
    pub fn wants_in<'a>(questions: impl Iterator<Item = &'a Self> + Clone, snapshot: &Snapshot<'_>) -> Wants {
        let mut wants = Self::wants(questions.clone());
        for question in questions {
            wants.layers.extend(question.layers_in(snapshot));
            wants.roots.get_or_insert_default().extend(question.roots(snapshot));
        }
        wants
    }

    /// The layers that it reads, and those that hold the unbound uses which could matter to it.
    pub fn layers_in(&self, snapshot: &Snapshot<'_>) -> BTreeSet<Layer> {
        self.layers()
            .into_iter()
            .chain(doubt::layers(&self.vetted, snapshot.may_have_function_members()))
            .collect()
    }

    /// The roots whose path indexes say what its targets could be.
    pub fn roots(&self, snapshot: &Snapshot<'_>) -> BTreeSet<String> {
        &self.written_roots() | &doubt::roots_to_index(&self.vetted.outline, snapshot)
    }

    /// The qnames that it looks for, if it has some, and has them all from parameters of the type `symbol`.
    pub fn only_given_symbols(&self) -> Option<BTreeSet<&str>> {
        let declared = self.rule.parameters.iter().filter(|it| it.ty == ParamType::Symbol);
        let given: BTreeSet<&str> = declared
            .filter_map(|it| match self.params.get(&it.name)? {
                Param::Value(Value::String(text)) if !text.is_empty() => Some(text.as_str()),
                _ => None,
            })
            .collect();
        let Vetted { symbols, filters, .. } = &self.vetted;
        let is_all = symbols.iter().all(|it| it.value.is_empty() || given.contains(it.value.as_str()))
            && symbols.iter().any(|it| !it.is_negated)
            && filters.iter().all(|it| it.attribute != "qname");
        (is_all && !given.is_empty()).then_some(given)
    }

    fn written_roots(&self) -> BTreeSet<String> {
        let of_symbols = self.vetted.symbols.iter().flat_map(|symbol| names::roots(&symbol.value));
        of_symbols.chain(doubt::guess_roots(&self.vetted.outline)).collect()
    }

    pub fn require_since(&self, ask: &Ask) -> Result<()> {
        if ask.since.is_none() && self.layers().contains(&Layer::Change) {
            let message = format!("`{}` asks what has changed, but not since when", self.rule.id);
            return Err(
                Error::new(ErrorKind::Usage, message).with_hint("pass --since REV, such as --since HEAD")
            );
        }
        Ok(())
    }

    /// Turns symbol parameters into qnames, and checks the names and filters in the query against the facts.
    pub fn resolve_names(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let (mut resolved, mut is_respelled) = (BTreeSet::new(), false);
        for declared in
            self.rule.parameters.iter().filter(|p| matches!(p.ty, ParamType::Symbol | ParamType::Symbols))
        {
            let symbols = match self.params.get_mut(&declared.name) {
                Some(Param::Value(Value::Array(list))) => list.as_mut_slice(),
                Some(Param::Value(one))
                    if declared.default.as_ref() != Some(&Value::from("")) || *one != "" =>
                {
                    std::slice::from_mut(one)
                }
                _ => continue,
            };
            for symbol in symbols {
                let qname = names::resolve(snapshot, symbol.as_str().unwrap_or_default())?;
                is_respelled |= *symbol != *qname;
                resolved.insert(qname.clone());
                *symbol = qname.into();
            }
        }
        let unverified = names::tables::require(snapshot, &self.rule, &self.params)?;
        let is_in_database = |ty| matches!(ty, ParamType::Table | ParamType::Column);
        for declared in self.rule.parameters.iter().filter(|it| !is_in_database(it.ty)) {
            if let (Some(label), Some(Param::Value(value))) =
                (declared.ty.label(), self.params.get(&declared.name))
            {
                let is_unset = *value == "" && declared.default.as_ref() == Some(value);
                for name in value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice)
                    .iter()
                    .filter(|_| !is_unset)
                {
                    names::require(snapshot, label, name.as_str().unwrap_or_default())?;
                }
            }
        }
        let (is_bound, notes) = derived::bind(snapshot, &self.rule, &mut self.params, &mut resolved)?;
        if is_respelled || is_bound {
            self.vetted = cfdb_store::vet(&self.rule.text, &self.params);
        }
        let spellings = names::other_names(snapshot, &self.vetted)?;
        if !spellings.is_empty() {
            self.params.values_mut().for_each(|param| respell(param, &spellings));
            self.vetted = cfdb_store::vet_respelled(&self.rule.text, &self.params, &spellings);
        }
        self.take_problems()?;
        self.problems.extend(unverified);
        self.problems.extend(notes);
        self.problems.extend(names::problems(snapshot, &self.rule, &self.vetted, &resolved)?);
        if self.value_of(ParamType::NewName).is_some() {
            // A rename names each implementation itself.
            self.problems.retain(|problem| problem.code != "trait_method");
        }
        Ok(())
    }

    pub fn answer(&self, store: &Store, timeout: Option<Duration>) -> Result<Table> {
        store
            .run(&self.vetted, timeout)
            .map(Table::new)
            .map_err(|error| error.at(Place::new(&self.rule.file, 0, 0)))
    }

    fn take_problems(&mut self) -> Result<()> {
        self.problems.clear();
        for problem in &self.vetted.problems {
            let place = self.rule.place(problem.span.clone());
            let severity = match problem.level {
                Level::Fatal => {
                    return Err(Error::new(ErrorKind::Query, &problem.message)
                        .with_hint(&problem.hint)
                        .at(place));
                }
                Level::Mistake => Severity::Error,
                Level::Advice => Severity::Warning,
            };
            self.problems.push(
                Diagnostic::new(severity, problem.code, &problem.message).at(place).with_help(&problem.hint),
            );
        }
        Ok(())
    }
}

/// Replaces the strings in a parameter that are keys of `spellings`.
fn respell(param: &mut Param, spellings: &BTreeMap<String, String>) {
    let texts: Vec<&mut String> = match param {
        Param::Text(text) | Param::Value(Value::String(text)) => vec![text],
        Param::Value(Value::Array(list)) => list
            .iter_mut()
            .filter_map(|it| if let Value::String(text) = it { Some(text) } else { None })
            .collect(),
        Param::Value(_) => Vec::new(),
    };
    for text in texts {
        if let Some(qname) = spellings.get(text) {
            text.clone_from(qname);
        }
    }
}
