//! A ban on cobra, beside a first run of forbidigo, and on go-git, cold and after an edit.

use std::fs;

use anyhow::Result;

use super::ban::{Ban, lenient};
use super::{Bench, Checkout, Verdict};
use crate::{conda, corpus, go};

const BANNED: &str = "os.Clearenv";
const SETTINGS: &str = r#"version: "2"
linters:
  default: none
  enable: [forbidigo]
  settings:
    forbidigo: { analyze-types: true, forbid: [{ pattern: '^os\.Clearenv$' }] }
"#;

pub fn run(bench: &mut Bench) -> Result<()> {
    // The linter needs the root package's one dependency. It keeps what Go has compiled, and only its own cache is new.
    let (peer, pflag) = (Checkout::of("cobra")?, corpus::find("pflag")?.ensure()?);
    let requirement =
        format!("require github.com/spf13/pflag v1.0.5\nreplace github.com/spf13/pflag => {pflag:?}\n");
    fs::write(
        peer.workspace.join("go.mod"),
        format!("module github.com/spf13/cobra\ngo 1.15\n{requirement}"),
    )?;
    fs::write(peer.workspace.join(".golangci.yml"), SETTINGS)?;
    let linter = conda::ensure("golangci-lint", &["golangci-lint=2.12.2"])?.join("golangci-lint");
    let mut runs = 0;
    let forbidigo = bench.time_slow(|| {
        runs += 1;
        let mut command = lenient(&linter, &["run", "."], &peer);
        go::equip(&mut command)?
            .env("GOLANGCI_LINT_CACHE", peer.workspace.with_file_name(format!("lint-{runs}")));
        Ok(command)
    })?;
    let cold = Ban::new("cobra", BANNED)?.cold(bench)?;
    bench.report("cobra: a first run of forbidigo on the root package", forbidigo, None);
    bench.report(
        "cobra: cold `check` of one ban, against forbidigo",
        cold,
        Verdict::faster(cold, forbidigo, 5.0),
    );

    let git = Ban::new("go-git", BANNED)?;
    let cold = git.cold(bench)?;
    bench.report("go-git: cold `check` of one ban", cold, None);
    let anchor = "func (r *Repository) Head() (*plumbing.Reference, error) {\n";
    let edited = git.after_edit(bench, "repository.go", anchor, "\tr.Config()\n")?;
    bench.report(
        "go-git: the same after editing a body, against cold",
        edited,
        Verdict::faster(edited, cold, 5.0),
    );
    Ok(())
}
