//! Scheduled jobs and websockets.

use super::builders::Step;
use super::frameworks::Framework;
use super::registry::Handler;
use super::run::{Run, Value};
use super::{Entry, grouped};

impl<'p> Run<'p> {
    pub(super) fn job(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let (holder, name, spot) = (&*step.call.holder, &*step.call.name, step.call.spot);
        // An interval is code, and is shown as written.
        let written = || {
            format!("{}({})", name.trim_start_matches("new_").trim_end_matches("_async"), step.call.written)
        };
        let schedule = match (step.framework, name, step.arguments) {
            (Framework::TokioCron, _, [_, .., _])
                if holder.starts_with("Job") && name.starts_with("new") && !holder.contains("Scheduler") =>
            {
                let is_interval = name.contains("repeated") || name.contains("one_shot");
                return Some(self.scheduled(step, None, if is_interval { written() } else { step.text() }));
            }
            (Framework::TokioCron, "with_run_async" | "with_run_sync", [_])
            | (Framework::Clokwerk, "run", [_]) => {
                let schedule = step.receiver.and_then(|job| self.registry.get(job).schedule.clone());
                return Some(self.scheduled(step, None, schedule.unwrap_or_default()));
            }
            (Framework::Apalis, "build" | "build_fn", [_]) => {
                let worker = self.registry.get(step.receiver?).clone();
                return Some(self.scheduled(step, worker.prefixes.into_iter().next(), worker.schedule?));
            }
            (Framework::Apalis, "new", [name]) if holder == "WorkerBuilder" => {
                return Some(Value::Builder(self.registry.create(
                    step.framework,
                    spot,
                    Vec::from_iter(name.text().map(str::to_owned)),
                )));
            }
            (Framework::Apalis, "new" | "new_with_timezone", [_, ..]) if holder.starts_with("Cron") => {
                step.text()
            }
            (Framework::Apalis, "backend" | "stream" | "source", [source]) => {
                self.registry.get(source.builder()?).schedule.clone()?
            }
            (Framework::TokioCron, "with_schedule", [_]) => step.text(),
            (Framework::TokioCron, "every_seconds" | "after_seconds", [_])
            | (Framework::Clokwerk, "every", [_]) => written(),
            (Framework::Clokwerk, "at" | "plus" | "and_every", [_]) => {
                format!("{}.{}", self.registry.get(step.receiver?).schedule.clone()?, written())
            }
            _ => return None,
        };
        let builder = self.target(step);
        self.registry.get(builder).schedule = Some(schedule);
        Some(Value::Builder(builder))
    }

    pub(super) fn socket(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let (holder, host) = (&*step.call.holder, step.call.spot.def);
        let handler = match (step.framework, &*step.call.name) {
            (Framework::Axum, "on_upgrade") => step.handler(),
            (Framework::Actix, "handle") if holder == "actix_ws" => Handler::default(),
            (Framework::Actix, "start" | "start_with_addr" | "start_with_protocols")
                if matches!(holder, "ws" | "WsResponseBuilder") =>
            {
                Handler::default()
            }
            (Framework::Tungstenite, name) if name.starts_with("accept") => Handler::default(),
            _ => return None,
        };
        Some(self.register(step, "websocket", self.world.def(host).name.to_string(), String::new(), handler))
    }

    /// A job without a name of its own takes that of its one function, or else of the function that schedules it.
    fn scheduled(&mut self, step: &Step<'_, 'p>, name: Option<String>, schedule: String) -> Value<'p> {
        let handler = step.handler();
        let only =
            handler.functions.first().filter(|&first| handler.functions.iter().all(|other| other == first));
        let name = name
            .unwrap_or_else(|| self.world.def(only.copied().unwrap_or(step.call.spot.def)).name.to_string());
        self.register(step, "cron_job", name, schedule, handler)
    }
}

/// Names each websocket after the route whose handler opens it, where there is one.
pub(super) fn name_sockets(entries: &mut Vec<Entry>) {
    let (sockets, mut others): (Vec<Entry>, Vec<Entry>) =
        std::mem::take(entries).into_iter().partition(|entry| entry.kind == "websocket");
    let routes = others.iter().filter(|entry| entry.kind == "http_route");
    let routes = grouped(routes.flat_map(|route| route.takers.iter().map(move |&handler| (handler, route))));
    for socket in sockets {
        let own = routes
            .get(&socket.spot.def)
            .into_iter()
            .flatten()
            .filter(|route| socket.spot.is_test || !route.spot.is_test);
        let named = Vec::from_iter(own.map(|route| Entry {
            name: route.name.clone(),
            takers: route.takers.clone(),
            ..socket.clone()
        }));
        entries.extend(if named.is_empty() { vec![socket] } else { named });
    }
    entries.append(&mut others);
}
