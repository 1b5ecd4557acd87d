//! Ends the program when rust-analyzer stalls, as it does on a macro that calls itself twice over.
//! Its work cannot be interrupted, so there is no carrying on without that code.

use std::sync::Mutex;
use std::time::Duration;

use cfdb_core::{Error, ErrorKind};

/// Far more than the largest published crates take.
const PATIENCE_SECONDS: u32 = 120;

/// What was last begun, and for how many seconds nothing else has been. `None` until the watch starts.
static LATEST: Mutex<Option<(String, u32)>> = Mutex::new(None);

/// Notes that a piece of work has begun. The first call starts the watch.
pub fn begin(work: String) {
    let Ok(mut latest) = LATEST.lock() else { return };
    if latest.replace((work, 0)).is_none() {
        std::thread::spawn(watch);
    }
}

fn watch() {
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let Ok(mut latest) = LATEST.lock() else { return };
        let Some((work, seconds)) = latest.as_mut() else { return };
        *seconds += 1;
        if *seconds > PATIENCE_SECONDS {
            let message =
                format!("rust-analyzer has been stuck for {PATIENCE_SECONDS} s, since it began {work}");
            crate::report(&Error::new(ErrorKind::Limit, message).with_hint(
                "a macro may expand without end: see that `cargo check` passes, or leave out --hir",
            ));
            std::process::exit(crate::REFUSED.into());
        }
    }
}
