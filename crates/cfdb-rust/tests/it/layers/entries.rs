use cfdb_core::{EdgeLabel, Label, Layer};

use super::{Graph, check_entries};

#[test]
fn main_is_the_one_at_the_root() {
    let exposed = |source| {
        let graph = Graph::of(source, &[], Layer::Entries);
        let handlers =
            graph.all(Label::ENTRY_POINT).into_iter().flat_map(|entry| graph.out(entry, EdgeLabel::EXPOSES));
        Vec::from_iter(handlers.map(|handler| handler.str("qname").to_owned()))
    };
    assert_eq!(exposed("#[tokio::main] async fn main() {} mod inner { fn main() {} }"), ["app::main"]);
    assert_eq!(exposed("use inner::start as main; mod inner { pub fn start() {} }"), ["app::inner::start"]);
}

#[test]
fn tests_go_by_their_path() {
    check_entries(
        &[],
        r#"#[test] fn plain() {}
           macro_rules! case { ($name:ident) => { #[test] fn $name() {} } }
           #[cfg(test)] mod tests {
               #[tokio::test(flavor = "multi_thread")] async fn waits() {}
               #[rstest] #[case(1)] fn cases(#[case] n: u8) {}
               #[cfg_attr(unix, test)] fn sometimes() {}
               case!(generated);
               fn test_helper() {}
           }"#,
        "test plain -> plain
         test tests::waits -> waits
         test tests::cases -> cases
         test tests::sometimes -> sometimes
         test tests::generated -> generated",
    );
}

#[test]
fn tools_are_marked_or_matched_by_name_or_are_types() {
    check_entries(
        &["rmcp"],
        r#"use rmcp::{CallToolRequestParams, Parameters, RequestContext, ServerHandler, tool};
           struct Sum { a: u8, b: u8 } struct Server;
           impl Server {
               #[tool(description = "Adds")] fn add(&self, request: Parameters<Sum>, context: RequestContext) {}
               #[rmcp::tool(annotations(name = "no"), name = "say-hello")] fn hello(&self) {}
               #[other::tool] fn foreign(&self) {}
               fn search(&self) {}
               fn rare(&self, request: &CallToolRequestParams, mode: &str) {
                   match mode { "fast" => {} _ => match request.name { "greet" => self.hello(), _ => {} } }
               }
           }
           impl ServerHandler for Server {
               fn call_tool(&self, request: CallToolRequestParams) {
                   match request.name { "find" => self.search(), other => look_up(other).run(1) }
               }
           }
           trait OwnTool { fn name(&self) -> &str; fn run(&self, input: u8); }
           fn look_up(name: &str) -> Box<dyn OwnTool> { Box::new(Build) }
           struct Build; impl OwnTool for Build { fn name(&self) -> &str { "build" } fn run(&self, input: u8) {} }
           trait Toolchain { fn name(&self) -> &str; fn install(&self, force: bool); }
           impl Toolchain for Server { fn name(&self) -> &str { "stable" } fn install(&self, force: bool) {} }
           impl rmcp::ToolBase for Sum { fn name() -> String { "sum".into() } }
           impl rmcp::SyncTool for Sum { fn invoke(terms: u8) {} }"#,
        "mcp_tool add -> add (a, b, request)
         mcp_tool say-hello -> hello
         mcp_tool find -> search
         mcp_tool greet -> hello
         mcp_tool build -> run (input)
         mcp_tool sum -> invoke (terms)",
    );
}

#[test]
fn jobs_have_their_schedule() {
    check_entries(
        &["tokio-cron-scheduler", "clokwerk", "apalis"],
        r#"use tokio_cron_scheduler::{Job, JobBuilder};
           const NIGHTLY: &str = "0 0 3 * * *";
           fn purge() {} fn report() {} fn remind() {} fn consume() {}
           fn schedule(when: &str) { Job::new_async(when, |_, _| Box::pin(async { purge() })); }
           fn main() {
               schedule(NIGHTLY);
               Job::new_repeated(seconds(5), |_, _| println!("tick"));
               JobBuilder::new().with_schedule("@hourly").unwrap().with_run_async(Box::new(|_, _| report()));
               clokwerk::Scheduler::new().every(DAY).at("3:20").run(report);
               apalis::WorkerBuilder::new("reminder").backend(apalis::CronStream::new("@daily")).build(remind);
               apalis::WorkerBuilder::new("queue").backend(Vec::new()).build(consume);
           }"#,
        r#"cron_job purge [0 0 3 * * *] -> purge
           cron_job main [repeated(seconds(5))] -> main
           cron_job report [@hourly] -> report
           cron_job report [every(DAY).at("3:20")] -> report
           cron_job reminder [@daily] -> remind"#,
    );
}
