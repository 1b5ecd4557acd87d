//! Random expressions over constants, parameters and attributes, against a model of each function.

mod examples;
mod model;
mod terms;

use std::collections::BTreeSet;
use std::time::Duration;

use cfdb_core::store::{Params, StoreBackend};
use cfdb_core::{EdgeLabel, Facts, Id, Label, Node};
use cfdb_store::{Store, slice, vet};
use fastrand::Rng;
use serde_json::{Value, json};

use self::model::{AGGREGATES, Form, STRICT, TOLERANT};
use self::terms::{Generator, Row, Term, Type, shared_letter, spellings};
use super::seeds;

/// How many different rows a graph has. Each one's number is its `n.col`.
const KINDS: usize = 10;

/// The rows that an expression is asked on. The engine works on some a batch at a time, and on others one by one.
const STARTS: [&str; 4] = [
    "MATCH (n:Item {kind: 'Fn'})",
    "MATCH (n:Item {kind: 'Fn'}) OPTIONAL MATCH (n)-[:CALLS]->(o:Item)",
    "MATCH (n:Item {kind: 'Fn'}) OPTIONAL MATCH (n)-[:CALLS]->(o:Item) UNWIND [1] AS one",
    "MATCH (n:Item {kind: 'Fn'}) WHERE n.col <> 2 OPTIONAL MATCH (n)-[:CALLS]->(o:Item)",
];

struct Graph {
    facts: Facts,
    store: Store,
    rows: Vec<Row>,
    /// How often it has each row.
    copies: usize,
}

/// Everything in a query but the expression that is tried.
struct Setting<'a> {
    graph: &'a Graph,
    start: String,
    rows: Vec<Row>,
    params: Params,
}

#[test]
fn every_function_is_covered() {
    let forms =
        [STRICT, TOLERANT, AGGREGATES].concat().iter().flat_map(spellings).collect::<Vec<_>>().join(" ");
    let text = format!("{forms} list_filter( list_transform( {}", examples::EXAMPLES).to_lowercase();
    let calls = text.split_inclusive('(').filter_map(|start| start.strip_suffix('('));
    let called: BTreeSet<&str> =
        calls.filter_map(|start| start.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()).collect();
    let missing =
        Vec::from_iter(cfdb_store::functions().filter(|name| !called.contains(&*name.to_lowercase())));
    assert!(missing.is_empty(), "give these a form in `model` or a line in `examples`: {missing:?}");
}

#[test]
fn each_form_agrees_with_the_model() {
    let all = STRICT
        .iter()
        .chain(TOLERANT)
        .flat_map(|form| spellings(form).into_iter().map(move |text| (form, text)));
    let all: Vec<(&Form, String)> = all.collect();
    check(all.len(), |generator, at| {
        let (form, spelling) = &all[at];
        let (shared, depth) = (Type::random(generator.rng, shared_letter(form)), generator.depth);
        (generator.form(form, spelling, &shared, depth), shared.of_letter(form.0), None)
    });
}

#[test]
fn nested_expressions_agree_with_the_model() {
    check(24, |generator, at| {
        let ty = if generator.rng.bool() { Type::Bool } else { Type::random(generator.rng, 'o').list() };
        (
            if at % 2 == 0 {
                generator.over_list(&ty, generator.depth + 1)
            } else {
                generator.term(&ty, generator.depth + 1)
            },
            ty,
            None,
        )
    });
}

#[test]
fn aggregates_agree_with_the_model() {
    check(2 * AGGREGATES.len(), |generator, at| {
        let form = &AGGREGATES[at / 2];
        let ty = Type::random(generator.rng, shared_letter(form));
        (generator.term(&ty, 1), ty, Some(form))
    });
}

/// For each seed, tries some expressions, each with its type and perhaps an aggregate to go around it.
fn check(count: usize, make: impl Fn(&mut Generator<'_>, usize) -> (Term, Type, Option<&'static Form>)) {
    let (mut wrong, mut asked, mut compared) = (Vec::new(), 0, 0);
    for seed in seeds(0..1) {
        let mut rng = Rng::with_seed(seed);
        // The larger one has more rows than the engine takes in one batch.
        let graphs = [1, 250].map(|copies| Graph::random(&mut rng, copies));
        for at in 0..count {
            let graph = &graphs[usize::from(rng.u8(..8) == 0)];
            // The engine takes long to parse a deep expression, so the usual run has none.
            let depth = if seed == 0 { 1 } else { rng.u8(1..3) };
            let mut generator = Generator { rng: &mut rng, scope: Vec::new(), params: Params::new(), depth };
            let mut setting = Setting::random(&mut generator, graph);
            let (term, ty, aggregate) = make(&mut generator, at);
            setting.params = generator.params;
            let outcome = match aggregate {
                Some(form) => setting.aggregate(&term, form, at % 2 == 0),
                None if ty == Type::Bool && rng.bool() => setting.filter(&term),
                None => setting.column(&term),
            };
            asked += 1;
            match outcome {
                Ok(is_compared) => compared += usize::from(is_compared),
                Err(fault) => {
                    wrong.push(format!("seed {seed}: {}", setting.smallest_fault(&term).unwrap_or(fault)));
                    eprintln!("wrong at {}", wrong[wrong.len() - 1]);
                }
            }
        }
    }
    eprintln!("{asked} asked, {compared} compared, {} wrong", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(compared * 4 > asked * 3);
}

fn attributes() -> [(&'static str, Type); 6] {
    use Type::{Bool, Float, Int, Str};
    [
        ("name", Str),
        ("qname", Str),
        ("line", Int),
        ("test_coverage", Float),
        ("is_test", Bool),
        ("paths", Str.list()),
    ]
}

impl Graph {
    /// Functions, most of which call a method of their own.
    fn random(rng: &mut Rng, copies: usize) -> Self {
        let (mut facts, mut rows) = (Facts::default(), Vec::new());
        for kind in 0..KINDS {
            let mut row = Row::from([("n.col".to_owned(), json!(kind))]);
            for (name, ty) in attributes() {
                row.insert(format!("n.{name}"), ty.value(rng, false));
                row.insert(
                    format!("o.{name}"),
                    if kind % 3 == 1 { Value::Null } else { ty.value(rng, false) },
                );
            }
            rows.push(row);
        }
        for (at, row) in rows.iter().cycle().take(KINDS * copies).enumerate() {
            let mut add = |variable: &str, kind: &str| {
                let mut node =
                    Node::new(Label::ITEM, Id::of(&[variable, &at.to_string()])).with("kind", kind);
                for (name, _) in attributes() {
                    match &row[&format!("{variable}.{name}")] {
                        Value::Bool(flag) => node.set(name, *flag),
                        Value::String(text) => node.set(name, text.as_str()),
                        Value::Number(number) if number.is_i64() => node.set(name, number.as_i64().unwrap()),
                        Value::Number(number) => node.set(name, number.as_f64().unwrap()),
                        list => node.set(name, serde_json::from_value::<Vec<String>>(list.clone()).unwrap()),
                    };
                }
                facts.add(node.with("col", at % KINDS))
            };
            let caller = add("n", "Fn");
            if !row["o.name"].is_null() {
                let callee = add("o", "Method");
                facts.link(caller, EdgeLabel::CALLS, callee);
            }
        }
        let read: String = attributes().iter().map(|(name, _)| format!(", n.{name}")).collect();
        let needs = vet(&format!("{} RETURN n.col{read}", STARTS[1]), &Params::new()).needs;
        Self { store: Store::load(&[&facts], &needs).unwrap(), facts, rows, copies }
    }
}

impl<'a> Setting<'a> {
    fn random(generator: &mut Generator<'_>, graph: &'a Graph) -> Self {
        let (mut start, mut rows) = (generator.rng.choice(STARTS).unwrap().to_owned(), graph.rows.clone());
        rows.retain(|row| row["n.col"] != 2 || !start.contains("n.col <> 2"));
        for variable in ["n", "o"].into_iter().filter(|variable| start.contains(&format!("({variable}:"))) {
            generator.scope.extend(attributes().map(|(name, ty)| (format!("{variable}.{name}"), ty)));
        }
        let ty = Type::random(generator.rng, 't');
        let term = generator.term(&ty, 1);
        let values: Option<Vec<Value>> = rows.iter().map(|row| (term.value)(row)).collect();
        if let Some(values) = values.filter(|_| generator.rng.u8(..3) == 0) {
            rows.iter_mut().zip(values).for_each(|(row, value)| drop(row.insert("v".to_owned(), value)));
            start += &match generator.rng.bool() {
                true => format!(" WITH *, {} AS v", term.text),
                false => format!(" UNWIND [{}] AS v", term.text),
            };
            generator.scope.extend(vec![("v".to_owned(), ty); 3]);
        }
        Self { graph, start, rows, params: Params::new() }
    }

    fn column(&self, term: &Term) -> Result<bool, String> {
        let rows = self.values(term).map(|all| all.map(|(kind, value)| json!([kind, value])).collect());
        self.compare(&format!("RETURN n.col, {}", term.text), rows)
    }

    fn filter(&self, term: &Term) -> Result<bool, String> {
        let rows =
            self.values(term).map(|all| all.filter(|row| row.1 == true).map(|row| json!([row.0])).collect());
        self.compare(&format!("WITH * WHERE {} RETURN n.col", term.text), rows)
    }

    fn aggregate(&self, term: &Term, form: &Form, has_key: bool) -> Result<bool, String> {
        let (key, groups) = if has_key { ("n.col % 3, ", 3) } else { ("", 1) };
        let group = |group: u64| {
            let values =
                self.values(term)?.filter(|(kind, value)| kind % groups == group && !value.is_null());
            let value = form.2(&Vec::from_iter(values.map(|row| row.1)))?;
            Some(if has_key { json!([group, value]) } else { json!([value]) })
        };
        let call = form.1.replace(&format!("«{}»", shared_letter(form)), &term.text);
        self.compare(&format!("RETURN {key}{call}"), (0..groups).map(group).collect())
    }

    /// Each row's number and value.
    fn values(&self, term: &Term) -> Option<impl Iterator<Item = (u64, Value)>> {
        let values = self.rows.iter().map(|row| Some((row["n.col"].as_u64()?, (term.value)(row)?)));
        let (values, copies) = (values.collect::<Option<Vec<_>>>()?, self.graph.copies);
        Some(values.into_iter().flat_map(move |row| std::iter::repeat_n(row, copies)))
    }

    /// Runs a query, also if the model has no rows for it, and says whether it had.
    fn compare(&self, end: &str, expected: Option<Vec<Value>>) -> Result<bool, String> {
        let text = format!("{} {end}", self.start);
        eprintln!("{text}");
        let (vetted, timeout) = (vet(&text, &self.params), Some(Duration::from_secs(60)));
        let answer = self.graph.store.run(&vetted, timeout);
        let Some(expected) = expected else { return Ok(false) };
        let sliced = slice(&[&vetted], &self.graph.facts).unwrap();
        if let (Ok(whole), true) = (&answer, sliced.nodes.len() < self.graph.facts.nodes.len()) {
            let answer = Store::load(&[&sliced], &vetted.needs).unwrap().run(&vetted, timeout);
            if answer.as_ref().ok() != Some(whole) {
                return Err(format!("{text}\n  a slice and whole tables differ"));
            }
        }
        let fault = match answer {
            Ok(answer) if answer.rows.len() != expected.len() => {
                format!("{} rows, not {}", answer.rows.len(), expected.len())
            }
            Ok(answer) => match answer.rows.iter().zip(&expected).find(|(a, b)| !is_near(&json!(a), b)) {
                Some((found, right)) => {
                    format!("{:.300} is not {:.300}", json!(found).to_string(), right.to_string())
                }
                None => return Ok(true),
            },
            Err(error) => error.message,
        };
        let used = Vec::from_iter(self.params.iter().filter(|(name, _)| text.contains(&format!("${name}"))));
        Err(format!("{text}\n  {fault}, with {} copies and {used:?}", self.graph.copies))
    }

    fn smallest_fault(&self, term: &Term) -> Option<String> {
        term.parts.iter().find_map(|part| self.smallest_fault(part).or_else(|| self.column(part).err()))
    }
}

/// Floats may differ in their last digits.
fn is_near(found: &Value, right: &Value) -> bool {
    match (found, right) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() && (b.is_f64() || *right == 0) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= 1e-9 * b.abs().max(1e-6)
        }
        _ => found == right,
    }
}
