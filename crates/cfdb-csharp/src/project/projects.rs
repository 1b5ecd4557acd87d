//! The projects of a workspace: which files each compiles, and what it can name.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Id, Sources};
use cfdb_extract::driver::Aside;
use globset::GlobBuilder;
use rayon::prelude::*;

use super::msbuild::{Evaluation, Item, path_from};
use super::{folder_of, is_within, stem};
use crate::LANGUAGE;
use crate::outline::{TypeName, Using};

/// The name of the project that holds the files which lie in no other.
const LOOSE: &str = "(no project)";

const BASE_USINGS: &str = "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks";
const HOSTING_USINGS: &str = "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Logging";
const WEB_USINGS: &str = "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting \
    Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing";
const TEST_PACKAGES: [&str; 9] = [
    "microsoft.net.test.sdk",
    "xunit",
    "xunit.v3",
    "nunit",
    "nunit.framework",
    "mstest",
    "mstest.testframework",
    "tunit",
    "microsoft.visualstudio.qualitytools.unittestframework",
];

#[derive(Clone, Default, Hash)]
pub(crate) struct Project {
    pub name: String,
    /// The path of its file; empty for that of loose files.
    pub path: String,
    pub assembly: String,
    pub version: Aside<String>,
    pub is_test: bool,
    pub is_program: bool,
    pub is_published: bool,
    /// It is the stand-in that holds the files which lie in a project's folder, and which that does not compile.
    pub is_shadow: bool,
    pub references: BTreeSet<usize>,
    /// Itself, and those that it references, directly or not.
    pub visible: BTreeSet<usize>,
    /// The projects that own the files which those compile.
    pub owners: BTreeSet<usize>,
    /// Its own packages, and those of all that is visible.
    pub packages: BTreeSet<String>,
    pub all_packages: BTreeSet<String>,
    pub usings: Vec<Using>,
    pub friends: Vec<String>,
}

pub(super) struct Projects {
    pub all: Vec<Project>,
    /// For each source file, the projects that compile it. The first owns it.
    pub of_files: Vec<Vec<usize>>,
    pub faults: BTreeSet<(String, String)>,
}

impl Project {
    pub fn crate_id(&self) -> Id {
        Id::of(&[LANGUAGE, "Crate", &self.path])
    }

    /// Whether it references a test framework, if only under a condition.
    pub(super) fn has_test_package(&self) -> bool {
        self.packages.iter().any(|name| TEST_PACKAGES.contains(&name.to_lowercase().as_str()))
    }

    fn new(path: &str, written: &Evaluation) -> Self {
        let name = stem(path);
        let or_name =
            |value: &str| if value.is_empty() || value.contains("$(") { name } else { value }.to_owned();
        let has_sdk = |ending: &str| written.sdks.iter().any(|sdk| sdk.to_lowercase().contains(ending));
        let is_test_package =
            |item: &Item| item.is_sure && TEST_PACKAGES.contains(&package_name(item).to_lowercase().as_str());
        let is_test = !written.is("istestproject", "false")
            && (written.is("istestproject", "true")
                || has_sdk("mstest.sdk")
                || packages(written).any(is_test_package));
        let is_program = written.property("outputtype").to_lowercase().ends_with("exe")
            || has_sdk("sdk.web")
            || has_sdk("sdk.worker");
        let is_packed =
            written.is("ispackable", "true") || !is_test && !is_program && !written.is("ispackable", "false");
        let says_package =
            ["packageid", "description", "packagetags", "generatepackageonbuild", "ispackable"];

        let is_hosted = has_sdk("sdk.web") || has_sdk("sdk.worker");
        let implicit = [
            (BASE_USINGS, true),
            (HOSTING_USINGS, is_hosted || has_sdk("sdk.blazorwebassembly")),
            ("Microsoft.Extensions.Hosting", is_hosted),
            (WEB_USINGS, has_sdk("sdk.web")),
        ];
        let is_on = written.is("implicitusings", "enable") || written.is("implicitusings", "true");
        let mut usings = Vec::from_iter(
            implicit.iter().filter(|it| is_on && it.1).flat_map(|it| it.0.split_whitespace()).map(using),
        );
        for item in written.items.iter().filter(|item| item.kind == "Using") {
            if item.is_removal {
                usings.retain(|known| known.target.to_string() != item.value);
            } else {
                let is_static = item.metadata.get("static").is_some_and(|it| it.eq_ignore_ascii_case("true"));
                usings.push(Using {
                    alias: item.metadata.get("alias").map(Into::into),
                    is_static,
                    ..using(&item.value)
                });
            }
        }
        let assembly_attributes =
            written.included("AssemblyAttribute").filter(|it| it.value.contains("InternalsVisibleTo"));
        let friends = assembly_attributes.filter_map(|item| item.metadata.get("_parameter1").cloned());
        Self {
            name: name.to_owned(),
            path: path.to_owned(),
            assembly: or_name(written.property("assemblyname")),
            version: Aside(
                ["version", "versionprefix"]
                    .map(|it| written.property(it))
                    .into_iter()
                    .find(|it| it.starts_with(char::is_numeric))
                    .unwrap_or_default()
                    .to_owned(),
            ),
            is_test,
            is_program,
            is_published: is_packed && says_package.iter().any(|name| !written.property(name).is_empty()),
            usings,
            friends: written
                .included("InternalsVisibleTo")
                .map(|item| item.value.clone())
                .chain(friends)
                .collect(),
            ..Self::default()
        }
    }
}

impl Projects {
    /// Both lists are sorted.
    pub fn read(sources: &Sources, manifests: &[&str], files: &[&str]) -> Self {
        let written: Vec<Evaluation> =
            manifests.par_iter().map(|path| Evaluation::of(sources, path)).collect();
        let all =
            Vec::from_iter(manifests.iter().zip(&written).map(|(path, written)| Project::new(path, written)));
        let faults = written.iter().flat_map(|it| it.faults.iter().cloned()).collect();
        let mut projects = Self { all, of_files: vec![Vec::new(); files.len()], faults };
        let folders = BTreeSet::from_iter(manifests.iter().map(|path| folder_of(path)));
        let nearest = |file| {
            std::iter::successors(Some(folder_of(file)), |it| (!it.is_empty()).then(|| folder_of(it)))
                .find(|it| folders.contains(it))
        };
        let homes = Vec::from_iter(files.iter().map(|&file| nearest(file)));
        for (number, written) in written.iter().enumerate() {
            projects.link(sources, number, written);
            for file in compiled(sources, manifests[number], written, files, &homes) {
                projects.of_files[file].push(number);
            }
        }
        let mut shadows = BTreeMap::new();
        for (file, home) in homes.into_iter().enumerate() {
            // Of the projects in one folder, that with the shortest name is taken for the main one.
            let rank = |&number: &usize| {
                (Some(folder_of(manifests[number])) != home, manifests[number].len(), number)
            };
            projects.of_files[file].sort_by_key(rank);
            if projects.of_files[file].is_empty() {
                let real = (0..manifests.len()).min_by_key(rank).filter(|_| home.is_some());
                let shadow =
                    *shadows.entry(real).or_insert_with(|| projects.add_stand_in(real, manifests.len()));
                projects.of_files[file].push(shadow);
            }
        }
        projects.close();
        projects
    }

    /// A reference by a path that is not known, or to a package or an assembly, may still name a project here.
    fn link(&mut self, sources: &Sources, number: usize, written: &Evaluation) {
        let folder = folder_of(&self.all[number].path).to_owned();
        for item in written.included("ProjectReference").chain(packages(written)) {
            let (path, is_project) =
                (path_from(sources, &folder, &item.value), item.kind == "ProjectReference");
            let name = if is_project { stem(&path) } else { package_name(item) };
            let by_path = self.all.iter().position(|other| other.path.eq_ignore_ascii_case(&path));
            match by_path
                .or_else(|| self.all.iter().position(|other| other.name == name || other.assembly == name))
            {
                Some(other) if other == number => {}
                Some(other) => drop(self.all[number].references.insert(other)),
                None => self.all[number].packages.extend((!name.contains("$(")).then(|| name.to_owned())),
            }
        }
    }

    /// Nothing says what a loose file is built with, so it sees every project.
    fn add_stand_in(&mut self, real: Option<usize>, count: usize) -> usize {
        self.all.push(match real {
            Some(real) => Project { is_shadow: true, references: [real].into(), ..self.all[real].clone() },
            None => {
                let usings = BASE_USINGS.split_whitespace().map(using).collect();
                Project {
                    name: LOOSE.to_owned(),
                    references: (0..count).collect(),
                    usings,
                    ..Project::default()
                }
            }
        });
        self.all.len() - 1
    }

    fn close(&mut self) {
        let mut owners = vec![BTreeSet::new(); self.all.len()];
        self.of_files
            .iter()
            .for_each(|all| all.iter().for_each(|&project| _ = owners[project].insert(all[0])));
        for number in 0..self.all.len() {
            let (mut visible, mut pending) = (BTreeSet::new(), vec![number]);
            while let Some(next) = pending.pop() {
                pending
                    .extend(visible.insert(next).then_some(&self.all[next].references).into_iter().flatten());
            }
            self.all[number].all_packages =
                visible.iter().flat_map(|&it| self.all[it].packages.iter().cloned()).collect();
            self.all[number].owners = visible.iter().flat_map(|&it| owners[it].iter().copied()).collect();
            self.all[number].visible = visible;
        }
    }
}

/// The numbers of a project's files. `homes` has the nearest folder with a project for each file.
fn compiled(
    sources: &Sources,
    path: &str,
    written: &Evaluation,
    files: &[&str],
    homes: &[Option<&str>],
) -> BTreeSet<usize> {
    let is_off =
        ["enabledefaultcompileitems", "enabledefaultitems"].iter().any(|name| written.is(name, "false"));
    let has_defaults =
        !written.sdks.is_empty() && !is_off || written.faults.iter().any(|(file, _)| file == path);
    let matching = |written: &str| {
        let pattern = path_from(sources, folder_of(path), written);
        let Some((start, _)) = pattern.split_once(['*', '?']) else {
            let loosely = || files.iter().position(|file| file.eq_ignore_ascii_case(&pattern));
            return Vec::from_iter(files.binary_search(&pattern.as_str()).ok().or_else(loosely));
        };
        let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build()
        else {
            return Vec::new();
        };
        let glob = glob.compile_matcher();
        (0..files.len())
            .filter(|&it| is_within(files[it], folder_of(start)) && glob.is_match(files[it]))
            .collect()
    };
    let mut found = BTreeSet::from_iter(
        (0..files.len()).filter(|&file| has_defaults && homes[file] == Some(folder_of(path))),
    );
    for item in written.items.iter().filter(|item| item.kind == "Compile") {
        let excluded = item.metadata.get("exclude").into_iter().flat_map(|list| list.split(';'));
        let excluded = BTreeSet::from_iter(excluded.flat_map(matching));
        for file in matching(&item.value).into_iter().filter(|file| !excluded.contains(file)) {
            _ = if item.is_removal { found.remove(&file) } else { found.insert(file) };
        }
    }
    found
}

fn packages(written: &Evaluation) -> impl Iterator<Item = &Item> {
    ["PackageReference", "Reference"].into_iter().flat_map(|kind| written.included(kind))
}

/// An assembly's name may be followed by its version.
fn package_name(item: &Item) -> &str {
    item.value.split(',').next().unwrap_or_default().trim()
}

fn using(namespace: &str) -> Using {
    Using {
        target: TypeName::dotted(namespace),
        alias: None,
        is_static: false,
        guard: None,
        at: Aside(usize::MAX),
    }
}
