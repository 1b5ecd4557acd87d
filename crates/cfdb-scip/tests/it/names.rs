//! What becomes of each name.

use cfdb_core::{EdgeLabel as E, Label, key};

use crate::support::{Project, edges, uses};

pub const SHOP: &str = r#"
//- shop/Clock.java
package «shop|shop/»;
interface «Clock=shop/Clock#» { long «now=shop/Clock#now().»(); }
enum «Zone=shop/Zone#» { «EAST=shop/Zone#EAST.», «WEST=shop/Zone#WEST.» }
class «Wall=shop/Wall# < shop/Clock#» implements «Clock|shop/Clock#» {
    int «reads=shop/Wall#reads.» = «seed|shop/Wall#seed().»();
    «Wall=shop/Wall#`<init>`().»() { «reads|shop/Wall#reads.» = 0; }
    static int «seed=shop/Wall#seed().»() { return 1; } static int «seed=shop/Wall#seed(+1).»(int «by=local 0»)
    {
        return «seed|shop/Wall#seed().»() + «by|local 0»;
    }
    public long «now=shop/Wall#now(). < shop/Clock#now().»() {
        return «System|jdk@java/lang/System#».«nanoTime|jdk@java/lang/System#nanoTime().»(); // TODO: a fake
    }
}
//- shop/Till.java
import «other|other/».Lost;
class «Till=shop/Till#» {
    /** Not {@link «now|shop/Clock#now().»}, and not gone(). */
    void «run=shop/Till#run().»(«Clock|shop/Clock#» «clock=local 0», Lost «lost=local 1») {
        «clock|local 0».«now|shop/Clock#now().»(); «lost|local 1».now(); "é😀 now()".length();
        if (missing("'")) use(«Wall|shop/Wall#»::«seed|shop/Wall#seed().», «lost|local 1».size);
        new «Wall|shop/Wall#`<init>`().»(); «lost|local 1»(«Zone|shop/Zone#».«EAST|shop/Zone#EAST.»); «stray|local 9»();
    }
}
"#;

#[test]
fn the_source_tells_calls_from_mentions_and_what_the_index_omits_is_unbound() {
    let facts = Project::new(SHOP).extract().unwrap();
    assert_eq!(
        uses(&facts, Label::CALL_SITE),
        [
            "5 Wall call seed > shop.Wall.seed",
            "9 seed call seed > shop.Wall.seed",
            "12 now method nanoTime > java.lang.System.nanoTime",
            "5 run method now > shop.Clock.now",
            "5 run method now ?member",
            "5 run method length ?member",
            "6 run call missing ?name",
            "6 run call use ?name",
            "6 run fn_ptr seed > shop.Wall.seed",
            "7 run new Wall > shop.Wall.constructor > shop.Wall",
            "7 run call lost indirect",
            "7 run call stray ?name",
        ]
    );
    assert_eq!(
        uses(&facts, Label::REFERENCE),
        [
            "4 Wall type Clock > shop.Clock",
            "6 constructor write reads > shop.Wall.reads",
            "12 now type System > java.lang.System",
            "3 Till read now > shop.Clock.now",
            "4 run type Clock > shop.Clock",
            "4 run read Lost ?name",
            "6 run type Wall > shop.Wall",
            "6 run read size ?member",
            "7 run type Zone > shop.Zone",
            "7 run read EAST > shop.Zone.EAST",
        ]
    );
    assert_eq!(uses(&facts, Label::IMPORT), ["1 shop named Lost ?name"]);
    assert_eq!(Vec::from_iter(facts.nodes_of(Label::COMMENT).map(|it| it.get(key::TEXT))), ["TODO: a fake"]);
}

#[test]
fn items_have_their_members_and_implementations_and_their_lines_without_enclosing_ranges() {
    let facts = Project::new(SHOP).extract().unwrap();
    let own = facts.nodes_of(Label::ITEM).filter(|it| it.get(key::FILE) == "shop/Clock.java");
    let lines = own.map(|it| {
        format!(
            "{} {} {}-{}",
            it.get(key::KIND),
            it.get(key::QNAME),
            it.get(key::START_LINE),
            it.get(key::END_LINE)
        )
    });
    assert_eq!(
        Vec::from_iter(lines),
        [
            "TopLevel shop.<top-level> 1-14",
            "Interface shop.Clock 2-2",
            "Method shop.Clock.now 2-2",
            "Enum shop.Zone 3-3",
            "Class shop.Wall 4-14",
            "Method shop.Wall.constructor 6-6",
            "Method shop.Wall.seed 7-7",
            "Method shop.Wall.seed 7-10",
            "Method shop.Wall.now 11-13",
        ]
    );
    assert_eq!(edges(&facts, E::IMPLEMENTS), ["shop.Wall > shop.Clock"]);
    assert_eq!(edges(&facts, E::DISPATCHES_TO), ["shop.Clock.now > shop.Wall.now"]);
    assert_eq!(edges(&facts, E::HAS_FIELD), ["shop.Wall > shop.Wall.reads"]);
    assert_eq!(edges(&facts, E::HAS_VARIANT), ["shop.Zone > shop.Zone.EAST", "shop.Zone > shop.Zone.WEST"]);
    assert_eq!(edges(&facts, E::HAS_METHOD).len(), 6);
}

#[test]
fn no_string_or_comment_hides_code() {
    for (file, source, expected) in [
        ("a.kt", r#"f("${g("}", now())} no() $zone", 'x') // no()"#, "f g now zone"),
        ("a.kt", "f(\"\"\"no()\n${now()}\"\"\")\n/* no()\n*/ g()", "f now g"),
        ("a.swift", r#"f("\(g(")") + now()) no()")"#, "f g now"),
        ("a.rb", r##"x.empty? && "#{now} no" # no"##, "x empty? now"),
        ("a.rb", r#"/"/.match(now("x")) && a!=b"#, "match now x a b"),
        ("a.rb", "f(<<~T)\n  it's #{now}\nT", "f T it s now T"),
        ("a.java", "f(\"\\\"\", '\"', now()); /* never closed g()", "f now closed g"),
        ("a.unheard", "f(\"now\") // g", "f now g"),
    ] {
        let facts = Project::new(&format!("//- {file}\n{source}\n")).extract().unwrap();
        let unbound = facts.nodes.iter().filter(|node| !node.get(key::UNBOUND).is_empty());
        let names = unbound.map(|node| [node.get(key::CALLEE_NAME), node.get(key::NAME)].concat());
        assert_eq!(Vec::from_iter(names).join(" "), expected, "{source}");
    }
}

#[test]
fn a_local_function_is_an_item_and_a_name_that_is_only_renamed_or_taken_apart_stays_unbound() {
    let project = Project::new(
        r#"
//- a.ts
import «main|local 0», { gone as «lost|local 1» } from "absent";
export function «run=a/run().»(«value=a/run().(value)») {
  function «inner=local 2»() { «lost|local 1»(); }
  const { «now=local 3» } = «value|a/run().(value)»;
  «inner|local 2»(); «now|local 3»(); «main|local 0»();
}
//- a.rb
class «Cart=Cart#»
  def «total=Cart#total().»
    «items|Cart#items().».each { |«it=local 0»| «it|local 0» } if ready
    «items|Cart#items().»
  end
  def «items=Cart#items().»() = []
end
«Cart|Cart#».«total|Cart#total().»
"#,
    );
    let facts = project.extract().unwrap();
    assert_eq!(
        uses(&facts, Label::CALL_SITE),
        [
            "3 total call items > Cart.items",
            "4 total call items > Cart.items",
            "8 <top-level> method total > Cart.total",
            "3 inner call lost ?name for gone",
            "5 run call inner > a.run.inner",
            "5 run call now indirect",
            "5 run call main ?name for default",
        ]
    );
    assert!(uses(&facts, Label::REFERENCE).contains(&"4 run read now ?member".to_owned()));
}

#[test]
fn the_habits_of_real_indexers_add_no_call_and_lose_none() {
    let project = Project::new(
        r#"
//- a.py
class «Box=a/Box#»:
    def «get=a/Box#get().»(): ...
    def «get|a/Box#get().»():
        «Box|a/Box#»[int]()
        «self|local 0».«made=a/Box#made.» = «make|a/make().»()
        «self|local 0».«made|a/Box#made.»(), «self|local 0».«key|a/key0:»(), «cls|a/Box#get().(cls)»()
«now|a/__init__:»()
1« |a/add().»«+|a/add().»« |a/add().»2
//- b.java
class «B=B#» { «B=B#`<init>`().»() { super(1); } }
"#,
    );
    assert_eq!(
        uses(&project.extract().unwrap(), Label::CALL_SITE),
        [
            "4 get new Box > a.Box",
            "5 get call make ?supposed > a.make",
            "6 get method made > a.Box.made",
            "6 get method key ?member",
            "6 get call cls ?name for Box",
            "7 <top-level> call now ?name",
            "8 <top-level> implicit + ?supposed for add > a.add",
            "1 constructor call super ?name for constructor",
        ]
    );
}

#[test]
fn a_class_that_is_put_in_a_variable_may_be_called_there() {
    let project = Project::new("//- a.py\nclass «Box=a/Box#»: ...\n«made=local 0» = «Box|a/Box#»\n");
    assert_eq!(
        uses(&project.extract().unwrap(), Label::REFERENCE),
        ["2 <top-level> type Box ?supposed > a.Box"]
    );
}
