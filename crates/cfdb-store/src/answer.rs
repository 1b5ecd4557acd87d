//! Runs a plan on one connection, and puts its rows in their final order.

use cfdb_core::Result;
use cfdb_core::store::Rows;
use lbug::QueryResult;
use serde_json::Value as Json;

use crate::engine::{self, Session};
use crate::json::{self, Converter};
use crate::load::Filled;
use crate::plan::{Order, Plan, Question, Values, placeholder};
use crate::reach::{self, Candidates, Edges};

/// The most values in one answer; as JSON they take about a gigabyte.
const MAX_VALUES: u64 = 16_000_000;

pub(crate) fn answer(plan: &Plan, session: &Session<'_>, filled: &Filled, edges: &Edges) -> Result<Rows> {
    let mut run = Run { session, values: plan.values.clone(), conditions: Vec::new() };
    for reach in &plan.reaches {
        let candidates = Candidates {
            from: run.nodes(&reach.from.candidates)?,
            to: run.nodes(&reach.to.candidates)?,
            through: reach.through.as_ref().map(|text| run.nodes(text)).transpose()?,
        };
        let answer = match reach.question {
            Question::IsReached => reach::condition(reach, &candidates, edges, session, &mut run.values)?,
            Question::Ends => reach::excused_ends(reach, &candidates, edges, session)?,
        };
        run.conditions.push(answer);
    }

    let (mut converter, mut rows) = (Converter::new(session, &plan.needs), Vec::<Vec<Json>>::new());
    for branch in plan.branches.iter().filter(|branch| filled.could_answer(branch)) {
        let result = run.query(&branch.text)?;
        let count = result.get_num_tuples().saturating_add(rows.len() as u64);
        if count.saturating_mul(plan.columns.len() as u64) > MAX_VALUES {
            return Err(engine::out_of_memory());
        }
        for row in result {
            session.check_time()?;
            let mut row = converter.all(row)?;
            for &at in &branch.bags {
                row[at].as_array_mut().into_iter().for_each(|bag| bag.sort_by(json::compare));
            }
            let is_in_place = branch.picks.len() == row.len();
            rows.push(if is_in_place {
                row
            } else {
                branch.picks.iter().map(|&at| row[at].clone()).collect()
            });
        }
    }
    if let Order::By(keys) = &plan.order {
        rows.sort_by(|a, b| {
            let by_key = |&(at, is_descending): &(usize, bool)| {
                if is_descending { json::compare(&b[at], &a[at]) } else { json::compare(&a[at], &b[at]) }
            };
            keys.iter().map(by_key).find(|order| order.is_ne()).unwrap_or_else(|| json::compare_rows(a, b))
        });
    }
    if plan.is_distinct {
        let mut seen = rustc_hash::FxHashSet::default();
        rows.retain(|row| seen.insert(row.clone()));
    }
    Ok(Rows { columns: plan.columns.clone(), rows })
}

struct Run<'a, 'db> {
    session: &'a Session<'db>,
    values: Values,
    /// What stands for each reach that has been searched.
    conditions: Vec<String>,
}

impl<'db> Run<'_, 'db> {
    fn query(&self, text: &str) -> Result<QueryResult<'db>> {
        let mut text = text.to_owned();
        for (at, condition) in self.conditions.iter().enumerate() {
            text = text.replace(&placeholder(at), condition);
        }
        self.session.query(&text, self.values.used_in(&text))
    }

    fn nodes(&self, text: &str) -> Result<Vec<usize>> {
        let mut rows: Vec<usize> = self.query(text)?.filter_map(|values| reach::row(&values[0])).collect();
        rows.sort_unstable();
        Ok(rows)
    }
}
