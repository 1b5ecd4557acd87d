use cfdb_extract::cache::Cache;

use crate::project::tests::with_project;

#[test]
#[ignore = "needs libclang"]
fn libclang_binds_what_needs_a_compiler_despite_errors() {
    let fixture = "//- src/a.cc\n#include \"missing.h\"\n#include <shop/box.h>\n#define OPEN(x) x.get().open()\n\
        /* é */ void f(shop::Box<shop::Door> box) { unknown(); OPEN(box); }\n\
        //- include/shop/box.h\nnamespace shop { inline namespace v1 { struct Door { virtual void open(); };\n\
        template <class T> struct Box { T &get(); }; } }";
    with_project(fixture, |project| {
        let (id, header) = (project.find("src/a.cc").unwrap(), &project.files[0]);
        std::fs::create_dir_all(project.sources.root().join("include/shop")).unwrap();
        let bindings = super::bind(project, &Cache::new(None, "", "")).unwrap();
        let offset = project.file(id).text.find("OPEN(box").unwrap() as u32;
        assert_eq!(
            Vec::from_iter(bindings.of(id).iter().map(|it| &it.qname)),
            ["shop::Box::get", "shop::Door::open"]
        );
        let [open] = bindings.at(id, offset, "open") else { panic!("{:?}", bindings.of(id)) };
        assert!(open.is_virtual);
        assert_eq!(
            open.declared,
            Some((header.path.as_str().into(), header.text.find("open").unwrap() as u32))
        );
    });
}
