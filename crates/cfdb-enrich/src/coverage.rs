//! Gives each item the share of its lines that an lcov file says were run.

use std::collections::BTreeMap;

use cfdb_core::{Error, ErrorKind, Label as L, Layer, Result, key};

use crate::graph::Graph;
use crate::{Ask, Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass =
    Pass { layer: Layer::Coverage, reads: &[], numerous: &[], inputs, questions: no_questions, derive };

const UNMEASURED: f64 = -1.0;

/// Whether each measured line of a file ran.
type Lines = BTreeMap<i64, bool>;

fn candidates<'a>(project: &Project<'a>) -> Vec<&'a str> {
    let of_languages = project.languages().iter().flat_map(|language| language.spec().coverage_files);
    let usual = ["lcov.info", "coverage/lcov.info"].iter().chain(of_languages).chain(&[".cfdb/lcov.info"]);
    project.settings.lcov.as_deref().map_or_else(|| usual.copied().collect(), |path| vec![path])
}

fn inputs(project: &Project) -> Result<Vec<String>> {
    Ok(candidates(project)
        .into_iter()
        .flat_map(|path| [path.to_owned(), project.sources.hash(path)])
        .collect())
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let mut by_file = BTreeMap::<&str, Lines>::new();
    let candidates = candidates(project);
    match candidates.iter().find_map(|&path| Some((path, project.sources.read(path).ok()?))) {
        Some((path, bytes)) => {
            let files = crate::words::sorted(graph.all(L::FILE).map(|file| graph.node(file).get(key::PATH)));
            for (source, lines) in parse(path, &String::from_utf8_lossy(&bytes))? {
                let Some(file) = workspace_file(project, &files, &source) else { continue };
                let known = by_file.entry(file).or_default();
                for (line, ran) in lines {
                    *known.entry(line).or_default() |= ran;
                }
            }
            if by_file.is_empty() {
                out.warn("no_coverage", format!("{path} covers no file of this workspace, so `test_coverage` is -1"));
            }
        }
        None => out.warn(
            "no_coverage",
            format!(
                "no lcov file at {}, so `test_coverage` is -1; name one with `lcov` under [enrich] in .cfdb/config.toml",
                candidates.join(", ")
            ),
        ),
    }
    for item in graph.all(L::ITEM) {
        let (first, last) = (graph[item].get(key::LINE), graph[item].get(key::END_LINE));
        let lines = by_file
            .get(graph[item].get(key::FILE))
            .into_iter()
            .flat_map(|lines| lines.range(first..=last.max(first)));
        let (run, measured) = lines.fold((0, 0), |(run, all), (_, &ran)| (run + u32::from(ran), all + 1));
        let share = if measured == 0 { UNMEASURED } else { f64::from(run) / f64::from(measured) };
        out.facts.add(graph.patch(item).and(key::TEST_COVERAGE, share));
    }
    Ok(out)
}

fn parse(path: &str, text: &str) -> Result<Vec<(String, Lines)>> {
    let mut records: Vec<(String, Lines)> = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        if let Some(source) = line.strip_prefix("SF:") {
            records.push((source.replace('\\', "/"), Lines::new()));
        } else if let Some(data) = line.strip_prefix("DA:") {
            let mut fields = data.split(',').map(str::trim);
            let at = fields.next().and_then(|at| at.parse::<i64>().ok());
            let hits = fields.next().and_then(|hits| hits.parse::<f64>().ok());
            let (Some(at), Some(hits), Some((_, lines))) = (at, hits, records.last_mut()) else {
                let message = format!("{path}:{number}: expected `DA:<line>,<hits>` after an `SF:` line");
                return Err(Error::new(ErrorKind::Config, message));
            };
            *lines.entry(at).or_default() |= hits > 0.0;
        }
    }
    Ok(records)
}

/// The longest of the sorted `files` that a report's path ends with, as it may come from another machine.
fn workspace_file<'a>(project: &Project, files: &[&'a str], source: &str) -> Option<&'a str> {
    let mut outside = project.languages().iter().flat_map(|language| language.spec().dependency_paths);
    if outside.any(|part| source.contains(part)) {
        return None;
    }
    let tails = source.match_indices('/').map(|(at, _)| &source[at + 1..]);
    [source].into_iter().chain(tails).find_map(|tail| Some(files[files.binary_search(&tail).ok()?]))
}
