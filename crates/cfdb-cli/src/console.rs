//! Standard output for replies, standard error for everything else.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use cfdb::{Diagnostic, Error, ErrorKind, Progress, Result, Warning};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::args::Format;

pub struct Console {
    pub format: Format,
    /// Someone is reading, who wants the first few of many findings.
    pub is_brief: bool,
    out: BufWriter<Stdout>,
    /// The first failure to write. A reader that has gone, as `head` does, is no error.
    failure: Option<io::Error>,
    spinner: Arc<Mutex<Option<ProgressBar>>>,
}

impl Console {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            is_brief: io::stdout().is_terminal(),
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            failure: None,
            spinner: Arc::default(),
        }
    }

    pub fn is_coloured(&self) -> bool {
        AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// A spinner on a terminal, which appears with the first slow step.
    pub fn progress(&self) -> Option<Progress> {
        let spinner = Arc::clone(&self.spinner);
        let show = move |step: &str| {
            let mut spinner = spinner.lock().unwrap_or_else(PoisonError::into_inner);
            let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.enable_steady_tick(Duration::from_millis(80));
            spinner.set_message(step.to_owned());
        };
        io::stderr().is_terminal().then(|| Arc::new(show) as Progress)
    }

    pub fn print(&mut self, text: &str) {
        let _ = self.write_all(text.as_bytes());
    }

    /// Indented on a terminal, else on one line.
    pub fn json(&mut self, value: &impl Serialize) {
        let is_indented = self.format == Format::Json && io::stdout().is_terminal();
        let text =
            if is_indented { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
        self.print(&(text.unwrap_or_default() + "\n"));
    }

    /// For the formats that have no place for warnings.
    pub fn warn(&mut self, warnings: &[Warning]) {
        for warning in warnings {
            self.tell(&warning.into());
        }
    }

    /// Reports an error, and returns the exit code.
    pub fn finish(mut self, outcome: Result<u8>) -> u8 {
        let _ = self.flush();
        let error = match (outcome, self.failure.take()) {
            (Ok(code), None) => return code,
            (outcome, Some(failure)) if failure.kind() == io::ErrorKind::BrokenPipe => {
                return outcome.unwrap_or(0);
            }
            (Ok(_), Some(failure)) => Error::io("write", "to standard output", failure),
            (Err(error), _) => error,
        };
        if let Some(reply) = failure(self.format, &error) {
            self.json(&reply);
        }
        self.tell(&(&error).into());
        2
    }

    fn tell(&mut self, diagnostic: &Diagnostic) {
        let _ = self.flush();
        let is_coloured = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let _ = writeln!(io::stderr(), "{}", diagnostic.render(is_coloured));
    }

    fn noting<T>(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<T>) -> io::Result<T> {
        if let Some(spinner) = self.spinner.lock().unwrap_or_else(PoisonError::into_inner).take() {
            spinner.finish_and_clear();
        }
        write(&mut self.out).inspect_err(|error| {
            self.failure.get_or_insert_with(|| io::Error::new(error.kind(), error.to_string()));
        })
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.noting(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.noting(BufWriter::flush)
    }
}

/// Exits as clap does, with the error in JSON or SARIF too if that was asked for.
pub fn refuse_usage(error: &clap::Error) -> ! {
    let args: Vec<_> = std::env::args_os().collect();
    let is_wanted = |format: &Format| {
        let name = format.name();
        args.iter().any(|arg| *arg == *format!("--format={name}"))
            || args.windows(2).any(|pair| pair == ["--format", name.as_str()])
    };
    if let Some(format) =
        [Format::Json, Format::Sarif].into_iter().find(is_wanted).filter(|_| error.use_stderr())
    {
        let text = error.to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let refusal = Error::new(ErrorKind::Usage, message).with_hint("see `cfdb --help`");
        let _ = writeln!(io::stdout(), "{}", failure(format, &refusal).unwrap_or_default());
    }
    error.exit()
}

/// What stands for the reply, in the formats that a program parses whole.
fn failure(format: Format, error: &Error) -> Option<serde_json::Value> {
    match format {
        Format::Json => Some(serde_json::json!({ "error": error })),
        Format::Sarif => Some(crate::render::sarif_failure(error)),
        _ => None,
    }
}
