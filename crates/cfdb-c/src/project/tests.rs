use cfdb_core::Sources;

use super::{Dialect, Project, TargetKind};

/// Reads a workspace in which a line `//- path` starts each file.
pub(crate) fn with_project<T>(fixture: &str, work: impl FnOnce(&Project<'_>) -> T) -> T {
    let files = fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
    with_files(&Vec::from_iter(files.map(|(path, text)| (path.trim(), text.as_bytes()))), work)
}

fn with_files<T>(files: &[(&str, &[u8])], work: impl FnOnce(&Project<'_>) -> T) -> T {
    let root = tempfile::tempdir().unwrap();
    let edits = files.iter().map(|(path, bytes)| ((*path).to_owned(), (*bytes).into())).collect();
    let found = files.iter().map(|(path, _)| (*path).to_owned()).filter(|path| !path.starts_with("build/"));
    let sources = Sources::new(root.path().to_str().unwrap(), found.collect()).with_edits(edits);
    work(&Project::read(&sources, sources.found()))
}

/// What each include of a file leads to.
fn included(project: &Project<'_>, path: &str) -> String {
    let includes = project.file(project.find(path).unwrap()).includes.iter();
    Vec::from_iter(includes.map(|it| it.file.map_or("-", |id| &project.file(id).path))).join(" ")
}

#[test]
fn include_paths_are_guessed() {
    let fixture = r#"
        //- app/main.c
        #include "own.h"
        #include <shop/api.h>
        #include "util.h"
        #include <time.h>
        #include "..\Win\Dialog.H"
        #include "os.h"
        #include "gen/ops.def"
        #include "missing.h"
        #if 0
        #include "own.h"
        #endif
        //- app/own.h
        //- own.h
        //- include/shop/api.h
        //- app/lib/util.h
        //- other/util.h
        //- other/time.h
        //- win/dialog.h
        //- port/linux/os.h
        //- port/mac/os.h
        //- include/gen/ops.def
    "#;
    assert_eq!(
        with_project(fixture, |project| included(project, "app/main.c")),
        "app/own.h include/shop/api.h app/lib/util.h - win/dialog.h port/linux/os.h port/mac/os.h include/gen/ops.def -"
    );
}

#[test]
fn compile_commands_of_any_machine_give_folders_macros_and_targets() {
    let lists = [
        r#"[{"directory": "/ci/job 7/build", "file": "/ci/job 7/src/a.c", "command":
            "cc '-I/ci/job 7/b' -isystem /opt/x -D N=2 -DS=\\\"s\\\" -include pre.h -o CMakeFiles/shop.dir/a.o -c a.c"}]"#,
        r#"[{"directory": "/x/build", "file": "../src/a.c", "output": "libshop.a.p/a.o",
            "arguments": ["cc", "-I", "../b", "-I/opt/x", "-DN=2", "-DS=\"s\"", "-include", "../b/pre.h"]}]"#,
        r#"[{"directory": "C:\\w\\build", "file": "C:\\w\\src\\a.c", "output": "CMakeFiles\\shop.dir\\a.obj",
            "command": "C:\\vc\\cl.exe /IC:\\w\\b -I/opt/x /DN=2 /DS=\\\"s\\\" /FIpre.h"}]"#,
    ];
    for list in lists {
        let files = "//- src/a.c\n#include <x.h>\n//- src/x.h\n//- b/x.h\n//- b/pre.h\n";
        with_project(&format!("{files}//- build/compile_commands.json\n{list}"), |project| {
            let (id, header) = (project.find("src/a.c").unwrap(), project.find("b/x.h").unwrap());
            assert_eq!(included(project, "src/a.c"), "b/x.h");
            assert_eq!(project.flags(id).folders, ["b", "/opt/x"]);
            assert_eq!(project.flags(header).arguments, ["-DN=2", "-DS=\"s\""]);
            assert_eq!(project.flags(id).forced, [project.find("b/pre.h").unwrap()]);
            assert_eq!(project.targets[project.file(id).target].name, "shop");
        });
    }
}

#[test]
fn damaged_compile_commands_are_a_problem_with_a_place() {
    with_project("//- a.c\n//- compile_commands.json\n[\n{\"file\": 1}]", |project| {
        let [(path, message)] = &project.problems[..] else { panic!("{:?}", project.problems) };
        assert!(path == "compile_commands.json" && message.contains("line 2"), "{message}");
    });
}

#[test]
fn a_file_is_in_its_cmake_target_or_its_top_folder() {
    let fixture = r#"
        //- CMakeLists.txt
        project(Shop) # add_library(no src/a.c)
        set(SOURCES src/a.c)
        LIST(APPEND SOURCES "${PROJECT_SOURCE_DIR}/src/b.c" ${UNKNOWN}/c.c)
        add_library(${PROJECT_NAME}-core STATIC ${SOURCES})
        add_library(Shop::core ALIAS Shop-core)
        target_include_directories(Shop-core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
        //- app/CMakeLists.txt
        file(GLOB_RECURSE ALL *.c)
        add_executable(till ${ALL} ../src/a.c)
        target_link_libraries(till PRIVATE Shop::core m)
        //- src/a.c
        #include "a.h"
        //- src/a.h
        //- src/b.c
        //- include/api.h
        //- app/ui/main.c
        //- tools/gen.c
        //- c.c
    "#;
    with_project(fixture, |project| {
        let names = Vec::from_iter(project.files.iter().map(|file| &*project.targets[file.target].name));
        assert_eq!(names.join(" "), "till Shop Shop-core Shop-core Shop-core Shop-core tools");
        let till = &project.targets[project.files[0].target];
        assert_eq!(
            (till.kind, till.place.clone()),
            (TargetKind::Program, Some(("app/CMakeLists.txt".into(), 2, 24)))
        );
        assert_eq!(till.depends_on, [project.files[2].target]);
    });
}

#[test]
fn a_header_is_cpp_if_it_looks_so_or_only_cpp_includes_it() {
    let fixture = r#"
        //- a.c
        #include "both.h"
        //- b.cc
        #include "both.h"
        #include "only.h"
        //- both.h
        #ifdef __cplusplus
        class K {};
        #endif
        //- looks.h
        namespace n {}
        //- loose.h
        //- only.h
    "#;
    let dialects =
        with_project(fixture, |project| Vec::from_iter(project.files.iter().map(|file| file.dialect)));
    assert_eq!(Vec::from_iter(dialects.into_iter().map(Dialect::name)), ["c", "cpp", "c", "cpp", "c", "cpp"]);
}

#[test]
fn a_file_has_the_same_text_however_it_was_saved() {
    let text = "/* é */\nint a;\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let files = [("a.c", &utf16[..]), ("b.c", marked.as_bytes()), ("c.c", b"/* \xe9 */\rint a;\r")];
    with_files(&files, |project| {
        assert_eq!(Vec::from_iter(project.files.iter().map(|it| &it.text)), [text; 3])
    });
}
