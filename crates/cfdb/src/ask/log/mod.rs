//! The workspace's places in the output of a compiler, a test runner or a program that crashed.

mod frames;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Label, Node, Place, Result, key};

use self::frames::{Frame, Log};
use crate::report::{Diagnostic, Severity, text};
use crate::snapshot::Snapshot;
use crate::workspace::languages;

#[derive(Default)]
pub(super) struct Located {
    pub place: Place,
    pub message: String,
}

/// How a path in the log may stand for a file of the workspace.
#[derive(Clone, Copy, PartialEq)]
enum Fit<'a> {
    /// It is the file's full path.
    Rooted,
    /// It is the file's path, or the end of that, as a tool that ran in a package prints it.
    Relative,
    /// It is the file's path after this, which may be where the workspace lay on another machine.
    Below(&'a str),
}

pub(super) fn places(
    snapshot: &Snapshot<'_>,
    text: &str,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Located>> {
    let (log, files) = (Log::read(text), snapshot.nodes(Label::FILE)?);
    let mut by_name = BTreeMap::<&str, Vec<&Node>>::new();
    files.nodes.iter().for_each(|file| by_name.entry(base_name(file.get(key::PATH))).or_default().push(file));
    let root = snapshot.context.workspace().as_str();
    let fits = log.frames.iter().map(|frame| {
        let named = by_name.get(base_name(&frame.head)).or_else(|| by_name.get(base_name(&frame.path)));
        let named = named.into_iter().flatten();
        Vec::from_iter(named.filter_map(|file| Some((*file, fit(frame, file.get(key::PATH), root)?))))
    });
    let fits = Vec::from_iter(fits);
    let elsewhere = former_root(&fits);

    let (mut own, mut unsure) = (Vec::new(), BTreeSet::new());
    for (frame, fits) in log.frames.iter().zip(&fits) {
        let fits =
            fits.iter().filter(|(_, fit)| !matches!(fit, Fit::Below(start) if Some(*start) != elsewhere));
        match likeliest(snapshot, &log, frame, fits.map(|(file, _)| *file).collect())?[..] {
            [] => {}
            [file] => own.push((frame, file.get(key::PATH))),
            ref several => {
                let names = text::some_of(several.iter().map(|file| file.get(key::PATH).to_owned()), 4);
                unsure.insert(format!(
                    "{}:{} is left out, as it could be any of {names}",
                    frame.path, frame.line
                ));
            }
        }
    }
    let warning = |code, message| Diagnostic::new(Severity::Warning, code, message);
    if own.is_empty() && unsure.is_empty() {
        let places = text::count(log.frames.len(), "place");
        notes.push(warning(
            "no_places",
            format!("the text names {places}, and none in the workspace's source"),
        ));
    }
    notes.extend(unsure.into_iter().map(|message| warning("ambiguous_place", message)));

    let messages = log.messages(&Vec::from_iter(own.iter().map(|(frame, _)| *frame)));
    let (mut found, mut seen) = (Vec::<Located>::new(), BTreeMap::<(&str, usize), usize>::new());
    for ((frame, file), message) in own.into_iter().zip(messages) {
        match seen.get(&(file, frame.line)).map(|&at| &mut found[at]) {
            Some(same) if message.is_empty() || same.message.is_empty() || same.message == message => {
                same.place.col = if same.place.col == 0 { frame.col } else { same.place.col };
                same.message = if message.is_empty() { std::mem::take(&mut same.message) } else { message };
            }
            _ => {
                seen.insert((file, frame.line), found.len());
                found.push(Located { place: Place::new(file, frame.line, frame.col), message });
            }
        }
    }
    Ok(found)
}

fn fit<'a>(frame: &'a Frame, file: &str, root: &str) -> Option<Fit<'a>> {
    let is_end = |whole: &str, end: &str| whole.strip_suffix(end).is_some_and(|start| start.ends_with('/'));
    let relative = frame.path.trim_start_matches("./").trim_start_matches("../");
    // A path may hold spaces, and then starts further back in its line.
    let has_spaces = file.contains(' ') && frame.head.ends_with(file);
    if frame.head.ends_with(&format!("{root}/{file}")) {
        return Some(Fit::Rooted);
    }
    if relative == file || is_end(file, relative) || has_spaces {
        return Some(Fit::Relative);
    }
    let start = frame.path.strip_suffix(file).filter(|start| start.ends_with('/'))?;
    let mut outside = languages::specs().flat_map(|spec| spec.dependency_paths);
    (!outside.any(|part| start.contains(part)) && !start.starts_with(root)).then_some(Fit::Below(start))
}

/// Where the workspace lay when the log was written, if that was not here: the folder that explains most of its paths.
fn former_root<'a>(fits: &[Vec<(&Node, Fit<'a>)>]) -> Option<&'a str> {
    let mut segments = BTreeMap::<&str, usize>::new();
    for (file, fit) in fits.iter().flatten() {
        match fit {
            Fit::Rooted => return None,
            Fit::Below(start) => {
                *segments.entry(start).or_default() += file.get(key::PATH).split('/').count()
            }
            Fit::Relative => {}
        }
    }
    segments.into_iter().max_by_key(|(_, segments)| *segments).map(|(start, _)| start)
}

/// Of several files that a path fits, those with the most in the log that speaks for them.
fn likeliest<'a>(
    snapshot: &Snapshot<'_>,
    log: &Log,
    frame: &Frame,
    files: Vec<&'a Node>,
) -> Result<Vec<&'a Node>> {
    if files.len() < 2 {
        return Ok(files);
    }
    let paths: BTreeSet<&str> = files.iter().map(|file| file.get(key::PATH)).collect();
    let items = snapshot.nodes_where(Label::ITEM, key::FILE, |file| paths.contains(file))?;
    let line = i64::try_from(frame.line).unwrap_or(i64::MAX);
    let evidence = |file: &Node| {
        let path = file.get(key::PATH);
        let is_around = |item: &&Node| {
            item.get(key::FILE) == path
                && (item.get(key::START_LINE)..=item.get(key::END_LINE)).contains(&line)
        };
        let folder =
            path.strip_suffix(frame.path.trim_start_matches("./")).unwrap_or_default().trim_end_matches('/');
        (
            line <= file.get(key::LOC),
            items.iter().filter(is_around).filter(|item| log.mentions(item.get(key::NAME))).count(),
            folder.is_empty() || log.mentions(folder) || log.mentions(file.get(key::CRATE)),
            log.mentions(folder),
            folder.is_empty(),
        )
    };
    let best = files.iter().map(|file| evidence(file)).max();
    Ok(files.into_iter().filter(|file| Some(evidence(file)) == best).collect())
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
