//! Puts each file into a build target, or else into one for its top folder.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_extract::driver::FileId;

use super::Project;
use super::cmake::{Build, Declared};
use super::paths::{stem_of, within};

pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    /// The path, line and column of its name in a CMake file.
    pub place: Option<(String, u32, u32)>,
    /// The indices of the targets that it is linked with, or whose files it includes.
    pub depends_on: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Library,
    Program,
    Folder,
}

/// `outputs` has the object file of each file that a command compiles.
pub(super) fn assign(project: &mut Project<'_>, build: Build, outputs: &[(FileId, String)]) {
    let mut declared = Vec::from_iter(&build.targets);
    // A file that a library and a program both list is the library's.
    declared.sort_by_key(|target| target.kind);
    let mut names = vec![None::<&str>; project.files.len()];
    for target in &declared {
        for id in target.files.iter().filter_map(|path| project.find(path)) {
            names[id.index()].get_or_insert(&target.name);
        }
    }
    for (id, output) in outputs {
        names[id.index()] = names[id.index()].or(target_of_object(output));
    }
    for (at, file) in project.files.iter().enumerate().filter(|(_, file)| file.is_header) {
        let is_its_unit = |id: &FileId| stem_of(&project.file(*id).path) == stem_of(&file.path);
        let unit =
            file.includers.iter().map(|(id, _)| *id).find(is_its_unit).and_then(|id| names[id.index()]);
        names[at] = names[at].or(unit).or_else(|| owner_of_folder(&declared, &file.path));
    }
    let root = build.project.as_deref().filter(|name| !name.contains('?')).unwrap_or("root");
    let top_folders = project.files.iter().map(|file| file.path.split_once('/').map_or(root, |(top, _)| top));
    let is_built = BTreeSet::from_iter(names.iter().flatten().copied());
    let names =
        Vec::from_iter(names.iter().zip(top_folders).map(|(name, top)| name.unwrap_or(top).to_owned()));
    let numbers =
        BTreeMap::from_iter(BTreeSet::from_iter(names.iter().map(String::as_str)).into_iter().zip(0..));

    let mut dependencies = vec![BTreeSet::new(); numbers.len()];
    for (file, name) in project.files.iter().zip(&names) {
        let included = file.includes.iter().filter_map(|include| include.file);
        dependencies[numbers[&**name]].extend(included.map(|id| numbers[&*names[id.index()]]));
    }
    for ((&name, &number), mut depends_on) in numbers.iter().zip(dependencies) {
        let own = declared.iter().find(|target| target.name == name && is_built.contains(name));
        depends_on.extend(own.iter().flat_map(|it| &it.links).filter_map(|link| numbers.get(&**link)));
        depends_on.remove(&number);
        let kind = if is_built.contains(name) { TargetKind::Library } else { TargetKind::Folder };
        let (kind, place) = own.map_or((kind, None), |own| (own.kind, Some(own.place.clone())));
        project.targets.push(Target {
            name: name.to_owned(),
            kind,
            place,
            depends_on: Vec::from_iter(depends_on),
        });
    }
    project.files.iter_mut().zip(&names).for_each(|(file, name)| file.target = numbers[&**name]);
}

/// CMake writes `CMakeFiles/shop.dir/a.c.o`, and Meson `libshop.a.p/a.c.o`.
fn target_of_object(path: &str) -> Option<&str> {
    path.split('/').find_map(|part| {
        let of_meson = || {
            let (name, extension) =
                part.strip_suffix(".p").map(|it| it.split_once('.').unwrap_or((it, "")))?;
            Some(name.strip_prefix("lib").filter(|_| !extension.is_empty()).unwrap_or(name))
        };
        part.strip_suffix(".dir").or_else(of_meson)
    })
}

/// The first target with the innermost include folder that holds a header. The root holds too much to tell.
fn owner_of_folder<'b>(targets: &[&'b Declared], path: &str) -> Option<&'b str> {
    let folders =
        targets.iter().flat_map(|target| target.folders.iter().map(|folder| (&target.name, folder)));
    let around = folders.filter(|(_, folder)| !folder.is_empty() && within(path, folder).is_some());
    around.min_by_key(|(_, folder)| std::cmp::Reverse(folder.len())).map(|(name, _)| &**name)
}
