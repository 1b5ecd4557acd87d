use super::check_entries;

#[test]
fn derived_subcommands_have_their_full_path_and_their_arms_handler() {
    check_entries(
        &["clap"],
        r#"use clap::{Args, Parser, Subcommand};
           #[derive(Parser)] #[command(name = "git")]
           struct Cli { #[command(flatten)] shared: Shared, #[command(subcommand)] command: Option<Command> }
           #[derive(Args)] struct Shared { verbose: bool, #[arg(skip)] cache: u8 }
           #[derive(Subcommand)]
           enum Command {
               CherryPick { commit: String },
               #[command(name = "rm")] Remove(Box<Remove>),
               #[command(subcommand)] Remote(Remote),
               #[command(flatten)] Extra(Extra),
               #[command(skip)] Hidden,
           }
           #[derive(Parser)] struct Remove { force: bool }
           #[derive(Subcommand)] #[command(rename_all = "snake_case")] enum Remote { SetUrl, Show }
           #[derive(Subcommand)] enum Extra { Gc }
           impl Remove { fn run(&self) {} }
           impl Command { fn label(&self) -> u8 { match self { Self::CherryPick { .. } => 1, _ => 2 } } }
           fn pick(commit: String) {} fn set_url() {}
           fn remote(command: Remote) { match command { Remote::SetUrl => set_url(), Remote::Show => println!() } }
           fn main() {
               match Cli::parse().command {
                   Some(Command::CherryPick { commit }) => pick(commit),
                   Some(Command::Remove(args)) => args.run(),
                   Some(Command::Remote(command)) => remote(command),
                   _ => {}
               }
           }"#,
        "cli_command git -> main (verbose)
         cli_command git cherry-pick -> pick (commit)
         cli_command git rm -> run (force)
         cli_command git remote -> remote
         cli_command git remote set_url -> set_url
         cli_command git remote show -> remote
         cli_command git gc -> main",
    );
}

#[test]
fn another_crates_parser_is_no_command() {
    check_entries(&["clap"], "use pest_derive::Parser; #[derive(Parser)] struct Grammar;", "");
}

#[test]
fn a_command_that_contains_itself_ends() {
    check_entries(
        &["clap"],
        "#[derive(clap::Parser)] enum Cli { #[command(subcommand)] Again(Box<Cli>) } fn main() { Cli::parse(); }",
        "cli_command app -> main\ncli_command app again -> main",
    );
}

#[test]
fn built_subcommands_are_matched_by_name() {
    check_entries(
        &["clap"],
        r#"use clap::{ArgMatches, Command};
           fn cli() -> Command {
               let mut cli = Command::new("git").about("").subcommands([leaf("add"), leaf("log")]);
               if cfg!(unix) { cli = cli.subcommand(Command::new("remote").subcommand(leaf("add"))); }
               cli
           }
           fn leaf(name: &'static str) -> Command { Command::new(name) }
           fn add() {} fn add_remote() {} fn log() {}
           fn remote(matches: &ArgMatches) { if let Some(("add", _)) = matches.subcommand() { add_remote() } }
           fn main() {
               let matches = cli().get_matches();
               if let Some(_) = matches.subcommand_matches("log") { log() }
               match matches.subcommand() { Some(("add", _)) => add(), Some(("remote", inner)) => remote(inner), _ => {} }
               std::process::Command::new("ls");
           }"#,
        "cli_command git -> main
         cli_command git add -> add
         cli_command git log -> log
         cli_command git remote -> remote
         cli_command git remote add -> add_remote",
    );
}
