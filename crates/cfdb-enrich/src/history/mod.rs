//! Gives each file, and each item in it, its history, from one walk of the log.

mod lives;
mod log;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::words::ratio;
use crate::{Ask, Output, Pass, Project, no_questions};
use lives::{Life, Lives};
use log::{Commit, Repository};

pub(crate) const PASS: Pass =
    Pass { layer: Layer::History, reads: &[], numerous: &[], inputs, questions: no_questions, derive };

fn inputs(project: &Project) -> Result<Vec<String>> {
    let repository = Repository::open(project.checkout, project.rev)
        .map(|Repository { prefix, head, cut_at, mailmap }| (prefix, head, cut_at, mailmap));
    Ok(vec![format!("{repository:?}"), project.settings.max_co_change_files.to_string()])
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let repository = match Repository::open(project.checkout, project.rev) {
        Ok(repository) => repository,
        Err(cause) => {
            out.warn("no_repository", format!("{cause}, so there are no history facts"));
            return Ok(out);
        }
    };
    let log = repository.log(project.checkout)?;
    if !repository.cut_at.is_empty() {
        let message = "the git repository is shallow, so commit counts are lower bounds and older files \
                       have no first commit; run `git fetch --unshallow`";
        out.warn("shallow_repository", message);
    }
    // Where a clone is cut, a commit seems to add every file, whatever it really changed.
    let is_real = |&commit: &usize| !repository.cut_at.contains(&log[commit].sha);

    let (lives, files) = (Lives::new(&log), repository.files(project.checkout)?);
    let committed: BTreeMap<&str, _> = files.iter().map(|file| (file.path.as_str(), file)).collect();
    let mut real_lives = Vec::new();
    let mut uncommitted = BTreeSet::new();
    let mut cited = BTreeSet::new();
    for file in graph.all(L::FILE) {
        let path = graph.node(file).get(key::PATH);
        let version = committed.get(in_repository(&repository.prefix, path).as_str());
        let Some(life) = version.and_then(|version| lives.of(version)) else {
            uncommitted.insert(path);
            continue;
        };
        let first = life.first().copied().filter(is_real);
        let life: Life = life.iter().copied().filter(is_real).collect();
        let Some(&last) = life.last() else { continue };
        cited.extend(first.into_iter().chain([last]));
        for at in graph.sources(file, E::IN_FILE).filter(|&at| graph[at].label == L::ITEM).chain([file]) {
            let patch = graph
                .patch(at)
                .and(key::GIT_LAST_COMMIT_UNIX_TS, log[last].unix_ts)
                .and(key::GIT_LAST_AUTHOR, &log[last].author)
                .and(key::GIT_LAST_AUTHOR_EMAIL, &log[last].email)
                .and(key::GIT_COMMIT_COUNT, life.len());
            let id = out.facts.add(patch);
            out.facts.link(id, E::LAST_TOUCHED_BY, commit_id(&log[last]));
            if let Some(first) = first {
                out.facts.link(id, E::INTRODUCED_IN, commit_id(&log[first]));
            }
        }
        real_lives.push((file, life));
    }
    if let Some(example) = uncommitted.first() {
        let message = match uncommitted.len() - 1 {
            0 => format!("{example} was never committed, so it has no history"),
            more => format!("{example} and {more} more were never committed, so they have no history"),
        };
        out.warn("uncommitted_files", message);
    }
    out.facts.nodes.extend(cited.into_iter().map(|commit| commit_node(&log[commit])));
    co_changes(graph, real_lives, project.settings.max_co_change_files, &mut out);
    Ok(out)
}

/// A workspace path, which may start with `..`, as the repository spells it.
fn in_repository(prefix: &str, path: &str) -> String {
    let mut segments: Vec<&str> = prefix.split_terminator('/').collect();
    for segment in path.split('/') {
        if segment != ".." || segments.pop().is_none() {
            segments.push(segment);
        }
    }
    segments.join("/")
}

fn co_changes(graph: &Graph, mut lives: Vec<(At, Life)>, max_files: usize, out: &mut Output) {
    lives.sort_by_key(|&(file, _)| graph.node(file).get(key::PATH));
    let mut by_commit = BTreeMap::<usize, Vec<usize>>::new();
    for (file, (_, life)) in lives.iter().enumerate() {
        for &commit in life {
            by_commit.entry(commit).or_default().push(file);
        }
    }
    let mut alone = vec![0; lives.len()];
    let mut together = BTreeMap::<(usize, usize), usize>::new();
    for files in by_commit.values().filter(|files| files.len() <= max_files) {
        for (at, &a) in files.iter().enumerate() {
            alone[a] += 1;
            for &b in &files[at + 1..] {
                *together.entry((a, b)).or_default() += 1;
            }
        }
    }
    for ((a, b), count) in together.into_iter().filter(|&(_, count)| count >= 2) {
        let (file_a, file_b) = (&graph[lives[a].0], &graph[lives[b].0]);
        let id = out.facts.add(
            Node::new(L::CO_CHANGE, file_a.id.child(&["co-change", file_b.get(key::PATH)]))
                .and(key::FILE_A, file_a.get(key::PATH))
                .and(key::FILE_B, file_b.get(key::PATH))
                .and(key::COMMIT_COUNT, count)
                .and(key::CONFIDENCE_SCORE, ratio(count, alone[a].min(alone[b]))),
        );
        out.facts.link(id, E::PAIRS, file_a.id);
        out.facts.link(id, E::PAIRS, file_b.id);
    }
}

fn commit_id(commit: &Commit) -> Id {
    Id::of(&["commit", &commit.sha])
}

fn commit_node(commit: &Commit) -> Node {
    Node::new(L::COMMIT, commit_id(commit))
        .and(key::SHA, &commit.sha)
        .and(key::UNIX_TS, commit.unix_ts)
        .and(key::AUTHOR, &commit.author)
        .and(key::AUTHOR_EMAIL, &commit.email)
        .and(key::SUBJECT, &commit.subject)
}
