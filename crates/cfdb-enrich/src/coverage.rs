//! Gives each item the share of its lines that an lcov file says were run.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Label as L, Layer, Result, Sources, key};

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
            let mut records = parse(path, &String::from_utf8_lossy(&bytes))?;
            let outside = project.languages().iter().flat_map(|language| language.spec().dependency_paths);
            records.retain(|(source, _)| {
                let source = source.strip_prefix(project.checkout.as_str()).unwrap_or(source);
                !outside.clone().any(|part| source.contains(part))
            });
            let sources: Vec<&str> = records.iter().map(|(source, _)| source.as_str()).collect();
            let (found, doubt) = workspace_files(project.checkout, path, &files, &sources);
            doubt.into_iter().for_each(|doubt| out.warn("coverage_paths", format!("{path}: {doubt}")));
            for ((_, lines), file) in records.into_iter().zip(found) {
                let Some(file) = file else { continue };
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

/// For each path in a report, the one of the sorted `files` that it stands for, and what is doubtful about that.
///
/// A relative path starts at a folder above the report, as a package's runner writes it. Full paths may be
/// of another machine, and then share the start under which most of them are files here.
fn workspace_files<'a>(
    root: &Utf8Path,
    report: &str,
    files: &[&'a str],
    sources: &[&str],
) -> (Vec<Option<&'a str>>, Option<String>) {
    let known = |path: &str| files.binary_search(&path).ok().map(|at| files[at]);
    let folding = Sources::new(root, Vec::new());
    let below = |folder: &Utf8Path, source: &str| known(&folding.relative(folder.join(source)));
    let report = folding.relative(report);
    let folders = Utf8Path::new(&report).ancestors().skip(1).collect::<Vec<_>>();
    let count = |folder: &&Utf8Path| sources.iter().filter(|source| below(folder, source).is_some()).count();
    let base = folders.into_iter().rev().max_by_key(count).unwrap_or(Utf8Path::new(""));
    let mut found: Vec<Option<&str>> = sources.iter().map(|source| below(base, source)).collect();

    // By the start of a path, the records whose rest is a file here.
    let mut starts = BTreeMap::<&str, Vec<(usize, &str)>>::new();
    for (at, source) in sources.iter().enumerate() {
        if found[at].is_none() && !Utf8Path::new(source).starts_with(root) {
            for (start, rest) in source.match_indices('/').map(|(slash, _)| source.split_at(slash + 1)) {
                known(rest).into_iter().for_each(|file| starts.entry(start).or_default().push((at, file)));
            }
        }
    }
    let name = |start: &str| Utf8Path::new(start).file_name().map(str::to_owned);
    let is_namesake = |start: &str| name(start).as_deref() == root.file_name();
    let best = starts
        .iter()
        .max_by_key(|(start, records)| (records.len(), is_namesake(start), Reverse(start.len())));
    let local = found.iter().flatten().count();
    let best = best.filter(|(_, records)| records.len() > local).map(|(start, _)| *start);
    // A report that is merged from several machines has the same folder in several places.
    let is_taken = |start: &str| is_namesake(start) || best.is_some_and(|best| name(best) == name(start));
    for &(at, file) in starts.iter().filter(|(start, _)| is_taken(start)).flat_map(|(_, records)| records) {
        found[at].get_or_insert(file);
    }
    let passed_over = starts.values().flatten().find(|(at, _)| found[*at].is_none());
    let doubt = passed_over.map(|&(at, file)| {
        format!("{} ends like {file}, but lies apart from the other files, so it is not counted", sources[at])
    });
    (found, doubt)
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(report: &str, sources: &[&str], expected: &[&str], is_doubtful: bool) {
        let files = ["p/a/src/i.ts", "src/i.ts", "src/lib.rs", "ws/src/lib.rs"];
        let (found, doubt) = super::workspace_files("/home/ws".into(), report, &files, sources);
        assert_eq!(Vec::from_iter(found.into_iter().map(Option::unwrap_or_default)), expected);
        assert_eq!(doubt.is_some(), is_doubtful, "{doubt:?}");
    }

    #[test]
    fn a_record_goes_to_its_own_file_and_not_to_one_that_ends_alike() {
        check("lcov.info", &["/home/ws/src/lib.rs", "./src/i.ts"], &["src/lib.rs", "src/i.ts"], false);
        check("lcov.info", &["/ci/ws/src/lib.rs", "C:/a/ws/src/i.ts"], &["src/lib.rs", "src/i.ts"], false);
        check("lcov.info", &["/app/src/lib.rs", "/opt/dep-1.0/src/lib.rs"], &["src/lib.rs", ""], true);
        check("lcov.info", &["src/i.ts", "/opt/dep/src/lib.rs"], &["src/i.ts", ""], true);
        check("p/a/coverage/lcov.info", &["src/i.ts"], &["p/a/src/i.ts"], false);
        check("p/a/coverage/lcov.info", &["p/a/src/i.ts"], &["p/a/src/i.ts"], false);
    }
}
