//! A ban on rich, beside ty and pyright, and on Django, cold and after an edit.

use anyhow::Result;

use super::ban::{Ban, lenient};
use super::{Bench, Verdict};
use crate::python;

const BANNED: &str = "datetime.datetime.now";

pub fn run(bench: &mut Bench) -> Result<()> {
    let rich = Ban::new("rich", BANNED)?;
    let (ty, pyright) = (python::tool("ty==1.5.0", &[])?, python::pyright()?.join("index.js"));
    let ty = bench.time(|| Ok(lenient(&ty, &["check"], &rich.checkout)))?;
    let pyright = bench.time_slow(|| Ok(lenient("node", &[&pyright.to_string_lossy()], &rich.checkout)))?;
    let cold = rich.cold(bench)?;
    bench.report("rich: `ty check`", ty, None);
    bench.report("rich: pyright", pyright, None);
    bench.report("rich: cold `check` of one ban, against ty", cold, Verdict::faster(cold, ty, 1.0));
    bench.report("rich: the same, against pyright", cold, Verdict::faster(cold, pyright, 10.0));

    let django = Ban::new("django", BANNED)?;
    let cold = django.cold(bench)?;
    bench.report("django: cold `check` of one ban", cold, Some(Verdict::smaller(cold.megabytes, 500.0)));
    let anchor = "    def _fetch_all(self):\n";
    let edited = django.after_edit(bench, "django/db/models/query.py", anchor, "        self._chain()\n")?;
    bench.report(
        "django: the same after editing a body, against cold",
        edited,
        Verdict::faster(edited, cold, 5.0),
    );
    Ok(())
}
