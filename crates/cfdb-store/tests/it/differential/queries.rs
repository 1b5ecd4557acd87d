//! Makes each part of a query twice: as text, and as a function that says what the text means.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cfdb_core::{EdgeLabel, Label};
use fastrand::Rng;
use serde_json::{Value, json};

use super::graph::{Graph, WORDS};

/// The place of each variable's node, edge or word. A variable that is NULL is absent.
type Row = BTreeMap<String, usize>;
type Meaning<T> = Rc<dyn Fn(&Row) -> T>;
type Part<T> = (String, Meaning<T>);
/// Extends a row by a node, if that fits.
type Place = Rc<dyn Fn(&Row, usize) -> Option<Row>>;
/// Extends a row by each edge from a node, and gives that edge's far end.
type Steps = Rc<dyn Fn(&Row, usize) -> Vec<(Row, usize)>>;

/// A query and its rows, unless they would be too many.
pub fn random(rng: &mut Rng, graph: &Rc<Graph>) -> Option<(String, Vec<Vec<Value>>)> {
    let mut maker = Maker {
        rng,
        graph: Rc::clone(graph),
        nodes: Vec::new(),
        edges: Vec::new(),
        words: Vec::new(),
        names: 0,
    };
    let (mut text, mut rows) = (String::new(), vec![Row::new()]);
    for at in 0..maker.rng.usize(1..4) {
        let clause = if at == 0 { 0 } else { maker.rng.usize(0..7) };
        if clause < 4 {
            let (pattern, matches) = maker.pattern(0);
            let is_optional = clause > 1;
            text += &format!("{}MATCH {pattern} ", if is_optional { "OPTIONAL " } else { "" });
            let extend = |row: Row| {
                Some(matches(&row)).filter(|found| !(is_optional && found.is_empty())).unwrap_or(vec![row])
            };
            rows = rows.into_iter().flat_map(extend).collect();
        } else if clause == 4 {
            let ((list, members), name) = (maker.list(), maker.fresh("w"));
            text += &format!("UNWIND {list} AS {name} ");
            rows = rows.iter().flat_map(|row| each_word(row, &name, &members(row))).collect();
            maker.words.push(name);
        } else {
            text += &maker.with(&mut rows);
        }
        if rows.len() > 600 {
            return None;
        }
    }
    let (ending, rows) = maker.returning(&rows);
    Some((text + &ending, rows))
}

struct Maker<'a> {
    rng: &'a mut Rng,
    graph: Rc<Graph>,
    /// The nodes in scope, each with a label that it can have.
    nodes: Vec<(String, Label)>,
    edges: Vec<String>,
    words: Vec<String>,
    names: usize,
}

impl Maker<'_> {
    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn any_node(&mut self) -> (String, Label) {
        let recent = if self.rng.bool() { self.nodes.len().saturating_sub(2) } else { 0 };
        self.nodes[self.rng.usize(recent..self.nodes.len())].clone()
    }

    /// A node of a pattern, either one in scope or a new one. The function extends a row by it.
    fn node(&mut self, label: Label, known: Option<String>, may_be_open: bool) -> (String, String, Place) {
        let is_open = if known.is_some() { !self.one_in(5) } else { may_be_open && self.one_in(3) };
        let mut labels = if is_open { vec![] } else { vec![label] };
        if !is_open && self.one_in(5) {
            labels.push(self.rng.choice([Label::FIELD, Label::ITEM, Label::MODULE]).unwrap());
        }
        let is_new = known.is_none();
        let name = known.unwrap_or_else(|| self.fresh("n"));
        if is_new {
            self.nodes.push((name.clone(), label));
        }
        let written = labels.iter().map(|label| label.as_str()).collect::<Vec<_>>().join("|");
        let text = format!("({name}{}{written})", if is_open { "" } else { ":" });
        let (allowed, key) = (self.graph.nodes(&labels), name.clone());
        let place = move |row: &Row, node: usize| {
            let fits = allowed.contains(&node) && (is_new || row.get(&key) == Some(&node));
            fits.then(|| row.clone().into_iter().chain([(key.clone(), node)]).collect())
        };
        (text, name, Rc::new(place))
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn pattern(&mut self, depth: usize) -> Part<Vec<Row>> {
        let known = (!self.nodes.is_empty() && !self.one_in(6)).then(|| self.any_node());
        let mut label =
            known.as_ref().map_or_else(|| self.rng.choice(&self.graph.pairs).unwrap().1, |known| known.1);
        let (mut text, mut name, place) = self.node(label, known.map(|known| known.0), false);
        let all = self.graph.nodes(&[]);
        let mut matches: Meaning<Vec<Row>> =
            Rc::new(move |row| all.iter().filter_map(|&node| place(row, node)).collect());
        for _ in 0..self.rng.choice([0, 1, 1, 1, 1, 2, 2, 3, 4]).unwrap() {
            let pairs = self.graph.pairs.iter();
            let ways = pairs.flat_map(|&(edge, from, to)| [(edge, from, to, true), (edge, to, from, false)]);
            let ways: Vec<_> = ways.filter(|way| way.1 == label).collect();
            let (edge, _, far, is_forward) = *self.rng.choice(&ways).unwrap();
            let mut edges = vec![edge];
            if self.one_in(3) {
                edges.push(self.rng.choice(&ways).unwrap().0);
            }
            let (edge_text, steps) = self.edge(edges, is_forward);
            let same = self.nodes.iter().filter(|node| node.1 == far).map(|node| node.0.clone());
            let known = self.rng.choice(same.collect::<Vec<_>>()).filter(|_| self.one_in(5));
            let (node_text, next, place) = self.node(far, known, true);
            text += &(edge_text + &node_text);
            matches = Rc::new(move |row| {
                let steps = matches(row).into_iter().flat_map(|row| steps(&row, row[&name]));
                steps.filter_map(|(row, node)| place(&row, node)).collect()
            });
            (name, label) = (next, far);
        }
        if self.one_in(4) {
            return (text, matches);
        }
        let (condition, holds) = self.condition(depth);
        (
            format!("{text} WHERE {condition}"),
            Rc::new(move |row| matches(row).into_iter().filter(|row| holds(row) == true).collect()),
        )
    }

    fn edge(&mut self, labels: Vec<EdgeLabel>, is_forward: bool) -> (String, Steps) {
        let hops = self.rng.choice(["", "", "", "", "", "", "", "*", "*0..", "*1..2"]).unwrap();
        let name = if hops.is_empty() && self.one_in(4) { self.fresh("e") } else { String::new() };
        self.edges.extend(Some(name.clone()).filter(|name| !name.is_empty()));
        let written = labels.iter().map(|label| label.as_str()).collect::<BTreeSet<_>>();
        let inside = format!("[{name}:{}{hops}]", Vec::from_iter(written).join("|"));
        let graph = Rc::clone(&self.graph);
        let steps = move |row: &Row, node: usize| {
            let step = |node| graph.steps(node, &labels, is_forward);
            let ends: Vec<usize> = match hops {
                "*" => graph.reached(node, &labels, is_forward).into_iter().collect(),
                "*0.." => (&graph.reached(node, &labels, is_forward) | &[node].into()).into_iter().collect(),
                "*1..2" => step(node)
                    .into_iter()
                    .flat_map(|first| step(first.0).into_iter().chain([first]))
                    .map(|step| step.0)
                    .collect(),
                _ => {
                    let with = |edge| row.clone().into_iter().chain([(name.clone(), edge)]).collect();
                    return step(node).into_iter().map(|(far, edge)| (with(edge), far)).collect();
                }
            };
            ends.into_iter().map(|end| (row.clone(), end)).collect()
        };
        (if is_forward { format!("-{inside}->") } else { format!("<-{inside}-") }, Rc::new(steps))
    }

    fn attribute(&mut self, attribute: &'static str) -> Part<Value> {
        if ["name", "crate"].contains(&attribute) && !self.words.is_empty() && self.rng.bool() {
            let name = self.words[self.words.len() - 1 - self.rng.usize(..self.words.len()) / 2].clone();
            return (name.clone(), Rc::new(move |row| json!(row.get(&name).map(|&at| WORDS[at]))));
        }
        let (name, label) = self.any_node();
        let attribute = if attribute == "name" && label == Label::CALL_SITE { "crate" } else { attribute };
        let text =
            if attribute == "label" { format!("label({name})") } else { format!("{name}.{attribute}") };
        let graph = Rc::clone(&self.graph);
        let value = move |row: &Row| match (row.get(&name).map(|&node| &graph.facts.nodes[node]), attribute) {
            (None, _) => Value::Null,
            (Some(node), "id") => json!(node.id),
            (Some(node), "label") => json!(node.label),
            (Some(node), _) => json!(node.props.get(attribute)),
        };
        (text, Rc::new(value))
    }

    fn list(&mut self) -> Part<Value> {
        let items: Vec<String> =
            self.nodes.iter().filter(|node| node.1 == Label::ITEM).map(|node| node.0.clone()).collect();
        let (Some(name), false) = (self.rng.choice(items), self.one_in(3)) else {
            return constant(&WORDS[self.rng.usize(..3)..self.rng.usize(2..5)]);
        };
        let graph = Rc::clone(&self.graph);
        (
            format!("{name}.paths"),
            Rc::new(move |row| {
                json!(row.get(&name).and_then(|&at| graph.facts.nodes[at].props.get("paths")))
            }),
        )
    }

    /// `x IN list WHERE …`, and each element with whether it passes.
    fn filtered(&mut self) -> Part<Option<Vec<(Value, bool)>>> {
        let ((list, members), name) = (self.list(), self.fresh("w"));
        let sign = self.rng.choice(["=", "<>", "<"]).unwrap();
        let other =
            if self.rng.bool() { self.attribute("name") } else { constant(self.rng.choice(WORDS).unwrap()) };
        let key = name.clone();
        let mut test = compare((name.clone(), Rc::new(move |row| json!(WORDS[row[&key]]))), sign, other);
        if self.one_in(3) {
            self.words.push(name.clone());
            test = self.condition(2);
            self.words.pop();
        }
        let text = format!("{name} IN {list} WHERE {}", test.0);
        let tested = move |row: &Row| {
            let members = Some(members(row)).filter(|members| !members.is_null())?;
            let rows = each_word(row, &name, &members).into_iter();
            Some(rows.map(|row| (json!(WORDS[row[&name]]), test.1(&row) == true)).collect())
        };
        (text, Rc::new(tested))
    }

    fn computed(&mut self) -> Part<Value> {
        match self.rng.usize(..3) {
            0 => {
                let ((left, a), (right, b)) = (self.attribute("name"), self.attribute("crate"));
                (
                    format!("coalesce({left}, {right})"),
                    Rc::new(move |row| Some(a(row)).filter(|a| !a.is_null()).unwrap_or(b(row))),
                )
            }
            1 => {
                let ((test, holds), (left, a), (right, b)) =
                    (self.condition(1), self.attribute("name"), self.attribute("crate"));
                (
                    format!("CASE WHEN {test} THEN {left} ELSE {right} END"),
                    Rc::new(move |row| if holds(row) == true { a(row) } else { b(row) }),
                )
            }
            _ => {
                let (text, tested) = self.filtered();
                let name = text.split(' ').next().unwrap_or_default();
                let joined = move |row: &Row| {
                    let kept = tested(row)?.into_iter().filter(|member| member.1);
                    Some(
                        kept.map(|member| format!("{}!", member.0.as_str().unwrap()))
                            .collect::<Vec<_>>()
                            .join("-"),
                    )
                };
                (
                    format!("list_to_string('-', [{text} | {name} + '!'])"),
                    Rc::new(move |row| json!(joined(row))),
                )
            }
        }
    }

    fn subquery(&mut self, depth: usize, is_count: bool) -> Part<Value> {
        let outer = (self.nodes.clone(), self.edges.clone());
        let (text, matches) = self.pattern(depth + 1);
        (self.nodes, self.edges) = outer;
        if is_count {
            (format!("COUNT {{ MATCH {text} }}"), Rc::new(move |row| json!(matches(row).len())))
        } else {
            (format!("EXISTS {{ MATCH {text} }}"), Rc::new(move |row| json!(!matches(row).is_empty())))
        }
    }

    fn condition(&mut self, depth: usize) -> Part<Value> {
        let (word, number) = (self.rng.choice(WORDS).unwrap(), self.rng.i64(0..4));
        let text = self.rng.choice(["name", "crate"]).unwrap();
        let sign = self.rng.choice(["=", "<>", "<>", "<", ">="]).unwrap();
        match self.rng.usize(..if depth < 2 { 23 } else { 10 }) {
            0 => compare(self.attribute(text), sign, constant(word)),
            1 => compare(self.attribute("line"), sign, constant(number)),
            2 => compare(self.attribute(text), sign, self.attribute(text)),
            3 => compare(self.attribute("line"), sign, self.attribute("line")),
            4 if self.one_in(3) => {
                let (text, value) = self.attribute("is_test");
                (format!("coalesce({text}, true)"), Rc::new(move |row| json!(value(row) != false)))
            }
            4 => self.attribute("is_test"),
            5 => {
                let (left, right) = (self.attribute("id"), self.attribute("id"));
                let (text, holds) = compare(left, sign, right);
                (text.replace(".id", ""), holds)
            }
            6 => {
                let (name, value) = self.attribute(text);
                let test = self.rng.choice(["=~ 'ab?'", "IN ['a', 'ab']"]).unwrap();
                (
                    format!("{name} {test}"),
                    Rc::new(move |row| json!(value(row).as_str().map(|text| ["a", "ab"].contains(&text)))),
                )
            }
            7 => {
                let (name, value) = self.attribute("id");
                (name.replace(".id", " IS NULL"), Rc::new(move |row| json!(value(row).is_null())))
            }
            8 | 9 if self.edges.is_empty() => compare(self.attribute("label"), sign, constant("Item")),
            8 => {
                let (name, graph) = (self.rng.choice(&self.edges).unwrap().clone(), Rc::clone(&self.graph));
                let text = format!("type({name})");
                let label = move |row: &Row| {
                    json!(row.get(&name).and_then(|&at| graph.edges.iter().nth(at)).map(|edge| edge.0))
                };
                compare((text, Rc::new(label)), sign, constant("CALLS"))
            }
            9 => {
                let [left, right] = [(); 2].map(|()| -> Part<Value> {
                    let name = self.rng.choice(&self.edges).unwrap().clone();
                    (name.clone(), Rc::new(move |row| json!(row.get(&name))))
                });
                compare(left, "<>", right)
            }
            10 | 11 => not(self.condition(depth + 1)),
            choice @ 12..15 => {
                let ((left, a), (right, b), is_or) =
                    (self.condition(depth + 1), self.condition(depth + 1), choice == 12);
                let holds = move |row: &Row| match [a(row), b(row)] {
                    both if both.contains(&json!(is_or)) => json!(is_or),
                    both if both.contains(&Value::Null) => Value::Null,
                    _ => json!(!is_or),
                };
                (format!("({left} {} {right})", if is_or { "OR" } else { "AND" }), Rc::new(holds))
            }
            19 | 20 => {
                let ((text, tested), word) =
                    (self.filtered(), self.rng.choice(["any", "all", "none"]).unwrap());
                let holds = move |row: &Row| {
                    let mut passes = tested(row)?.into_iter().map(|member| member.1);
                    Some(if word == "all" {
                        passes.all(|passes| passes)
                    } else {
                        passes.any(|passes| passes) == (word == "any")
                    })
                };
                (format!("{word}({text})"), Rc::new(move |row| json!(holds(row))))
            }
            21 => compare(self.computed(), sign, constant(word)),
            22 => {
                let ((name, member), (list, members)) = (self.attribute("crate"), self.list());
                let holds = move |row: &Row| {
                    Some(
                        members(row)
                            .as_array()?
                            .contains(&Some(member(row)).filter(|member| !member.is_null())?),
                    )
                };
                (format!("{name} IN {list}"), Rc::new(move |row| json!(holds(row))))
            }
            15 => self.subquery(depth, false),
            16 | 17 => not(self.subquery(depth, false)),
            _ => compare(self.subquery(depth, true), sign, constant(number % 3)),
        }
    }

    fn with(&mut self, rows: &mut Vec<Row>) -> String {
        self.edges.clear();
        self.words.clear();
        self.nodes = BTreeSet::from([self.any_node(), self.any_node()]).into_iter().collect();
        let names: Vec<String> = self.nodes.iter().map(|node| node.0.clone()).collect();
        rows.iter_mut().for_each(|row| row.retain(|name, _| names.contains(name)));
        let mut text = format!("WITH {} ", names.join(", "));
        match self.rng.usize(..4) {
            0 => {
                text = text.replace("WITH", "WITH DISTINCT");
                *rows = BTreeSet::from_iter(rows.drain(..)).into_iter().collect();
            }
            1 => {
                let total = self.fresh("total");
                let all = rows.clone();
                *rows = BTreeSet::from_iter(rows.drain(..)).into_iter().collect();
                rows.retain(|row| all.iter().filter(|other| *other == row).count() < 3);
                return format!("{text}, count(*) AS {total} WHERE {total} < 3 ");
            }
            2 => {
                let (key, value) = self.attribute("line");
                let id = |row: &Row, name| json!(row.get(name).map(|&node| self.graph.facts.nodes[node].id));
                let key_of = |row: &Row| {
                    Vec::from_iter([value(row)].into_iter().chain(names.iter().map(|name| id(row, name))))
                };
                rows.sort_by(|a, b| order(&key_of(a), &key_of(b)));
                rows.truncate(4);
                text += &format!("ORDER BY {key} LIMIT 4 ");
            }
            _ => {
                let ((attribute, value), name) = (self.attribute("name"), self.fresh("w"));
                for row in rows.iter_mut() {
                    row.extend(
                        WORDS.iter().position(|word| value(row) == *word).map(|at| (name.clone(), at)),
                    );
                }
                text += &format!(", {attribute} AS {name} ");
                self.words.push(name);
            }
        }
        if self.rng.bool() {
            let (condition, holds) = self.condition(0);
            rows.retain(|row| holds(row) == true);
            text += &format!("WHERE {condition} ");
        }
        text
    }

    fn returning(&mut self, rows: &[Row]) -> (String, Vec<Vec<Value>>) {
        let aggregate = self
            .rng
            .choice(["", "", "", "", "", "count(*)", "count(", "count(DISTINCT ", "collect(", "max("])
            .unwrap();
        let column = |maker: &mut Self| match maker
            .rng
            .choice(["id", "name", "line", "crate", "label", "", ""])
            .unwrap()
        {
            "" if aggregate.is_empty() && maker.rng.bool() => {
                let is_count = maker.rng.bool();
                maker.subquery(0, is_count)
            }
            "" if aggregate.is_empty() => maker.computed(),
            "" => maker.attribute("id"),
            attribute => maker.attribute(attribute),
        };
        let count = self.rng.usize(usize::from(aggregate.is_empty())..3);
        let columns: Vec<Part<Value>> = (0..count).map(|_| column(self)).collect();
        let mut texts: Vec<String> =
            columns.iter().enumerate().map(|(at, column)| format!("{} AS c{at}", column.0)).collect();
        let keys = |row: &Row| Vec::from_iter(columns.iter().map(|column| column.1(row)));
        let mut out: Vec<Vec<Value>> = rows.iter().map(keys).collect();
        out.sort_by(|a, b| order(a, b));
        let is_distinct = aggregate.is_empty() && self.one_in(3);
        if is_distinct || !aggregate.is_empty() {
            out.dedup();
        }
        if !aggregate.is_empty() {
            let (argument, value) = column(self);
            texts.push(if aggregate == "count(*)" {
                aggregate.to_owned()
            } else {
                format!("{aggregate}{argument})")
            });
            if columns.is_empty() {
                out = vec![Vec::new()];
            }
            let keyed: Vec<(Vec<Value>, Value)> = rows.iter().map(|row| (keys(row), value(row))).collect();
            for group in &mut out {
                let values = keyed.iter().filter(|row| row.0 == *group).map(|row| row.1.clone());
                group.push(fold(aggregate, values.collect()));
            }
        }
        let mut text = format!("RETURN {}{}", if is_distinct { "DISTINCT " } else { "" }, texts.join(", "));
        if count > 0 && self.one_in(4) {
            text += &format!(" ORDER BY c{} DESC LIMIT 5", count - 1);
            out.sort_by(|a, b| order(&b[count - 1..count], &a[count - 1..count]));
            out.truncate(5);
        }
        (text, out)
    }
}

fn each_word(row: &Row, name: &str, words: &Value) -> Vec<Row> {
    let places = words
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|word| WORDS.iter().position(|known| word == known));
    places.map(|at| row.clone().into_iter().chain([(name.to_owned(), at)]).collect()).collect()
}

fn fold(aggregate: &str, mut values: Vec<Value>) -> Value {
    values.retain(|value| aggregate == "count(*)" || !value.is_null());
    values.sort_by(|a, b| order(std::slice::from_ref(a), std::slice::from_ref(b)));
    if aggregate.contains("DISTINCT") {
        values.dedup();
    }
    match aggregate {
        "collect(" => json!(values),
        "max(" => json!(values.last()),
        _ => json!(values.len()),
    }
}

fn constant(value: impl Into<Value>) -> Part<Value> {
    let value = value.into();
    (value.to_string().replace('"', "'"), Rc::new(move |_| value.clone()))
}

fn not((text, holds): Part<Value>) -> Part<Value> {
    (format!("NOT ({text})"), Rc::new(move |row| json!(holds(row).as_bool().map(|holds| !holds))))
}

fn compare((left, a): Part<Value>, sign: &'static str, (right, b): Part<Value>) -> Part<Value> {
    let holds = move |row: &Row| match (a(row), b(row)) {
        (Value::Null, _) | (_, Value::Null) => Value::Null,
        (a, b) => json!(match order(&[a], &[b]) {
            Ordering::Less => sign.starts_with('<'),
            Ordering::Equal => sign.ends_with('='),
            Ordering::Greater => sign.contains('>'),
        }),
    };
    (format!("{left} {sign} {right}"), Rc::new(holds))
}

/// Column by column, with NULL last.
fn order(a: &[Value], b: &[Value]) -> Ordering {
    fn key(value: &Value) -> impl Ord {
        (value.is_null(), value.as_bool(), value.as_i64(), value.as_str())
    }
    a.iter().map(key).cmp(b.iter().map(key))
}
