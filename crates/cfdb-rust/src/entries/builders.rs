//! What a call into a framework does; clap's builder and rmcp's are here.

use super::arms::{self, Arm, Key};
use super::frameworks::Framework;
use super::plan::{Call, Term, placeholder};
use super::registry::{Builder, Handler};
use super::run::{Run, Value};
use super::{Entry, grouped};
use crate::model::World;

/// One call, with the values of its arguments.
pub(super) struct Step<'a, 'p> {
    pub call: &'p Call,
    pub framework: Framework,
    pub receiver: Option<Builder>,
    /// Without the receiver.
    pub arguments: &'a [Value<'p>],
}

impl<'p> Run<'p> {
    /// None if the call does nothing to entry points.
    pub(super) fn framework_call(&mut self, call: &'p Call, values: &[Value<'p>]) -> Option<Value<'p>> {
        // `Router::route(router, …)` is a method call too.
        let receiver = values
            .first()
            .and_then(Value::builder)
            .filter(|_| call.is_method || matches!(&*call.holder, "Router" | "Scope"));
        let framework = call
            .framework
            .or_else(|| Some(self.registry.get(receiver.filter(|_| call.is_unresolved)?).framework))?;
        let step = Step {
            call,
            framework,
            receiver,
            arguments: &values[usize::from(call.is_method || receiver.is_some())..],
        };
        match framework {
            Framework::Axum | Framework::Utoipa => self.socket(&step).or_else(|| self.axum(&step)),
            Framework::Actix => self.socket(&step).or_else(|| self.actix(&step)),
            Framework::Tungstenite => self.socket(&step),
            Framework::Rocket => self.rocket(&step),
            Framework::Tonic | Framework::Reqwest => None,
            Framework::Clap => self.clap(&step),
            Framework::Rmcp => self.rmcp(&step),
            Framework::TokioCron | Framework::Apalis | Framework::Clokwerk => self.job(&step),
        }
    }

    /// The builder that a call adds to: its receiver, or a new one if that is not known.
    pub(super) fn target(&mut self, step: &Step<'_, 'p>) -> Builder {
        step.receiver.unwrap_or_else(|| self.registry.create(step.framework, step.call.spot, Vec::new()))
    }

    /// Adds an entry point that nothing will be put before.
    pub(super) fn register(
        &mut self,
        step: &Step<'_, 'p>,
        kind: &'static str,
        name: String,
        schedule: String,
        handler: Handler,
    ) -> Value<'p> {
        let builder = self.registry.create(step.framework, step.call.spot, Vec::new());
        let member = self.registry.add(builder, kind, step.call.spot, handler);
        (member.path, member.schedule, member.anchor) = (name, schedule, Some(step.call.spot));
        Value::Unknown
    }

    fn clap(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let spot = step.call.spot;
        let command = match (&*step.call.holder, &*step.call.name, step.arguments) {
            ("Command" | "App" | "SubCommand", "new" | "with_name", [_]) => {
                let command = self.registry.create(Framework::Clap, spot, vec![step.text()]);
                self.registry.add(
                    command,
                    "cli_command",
                    spot,
                    Handler { is_known: true, ..Handler::default() },
                );
                command
            }
            (_, "name", [Value::Text(name)]) => {
                self.registry.get(step.receiver?).prefixes = vec![name.to_string()];
                step.receiver?
            }
            (_, "subcommand" | "subcommands", [added]) => {
                let command = self.target(step);
                added
                    .elements()
                    .iter()
                    .filter_map(Value::builder)
                    .for_each(|inner| self.registry.mount(command, inner, None, spot));
                command
            }
            (_, name, _) if name.contains("get_matches") => {
                let own = self
                    .registry
                    .get(step.receiver?)
                    .members
                    .iter_mut()
                    .filter(|member| member.path.is_empty());
                own.for_each(|member| member.handler.functions.push(spot.def));
                return Some(Value::Unknown);
            }
            _ => return None,
        };
        Some(Value::Builder(command))
    }

    fn rmcp(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        match (&*step.call.holder, &*step.call.name, step.arguments) {
            // A tool's description stands for its name.
            ("Tool", "new" | "new_with_raw", [name, ..]) => Some(name.clone()),
            ("ToolRoute", "new" | "new_dyn", [tool, _]) => {
                let name =
                    tool.elements().first().and_then(Value::text).map_or_else(|| step.text(), str::to_owned);
                Some(self.register(step, "mcp_tool", name, String::new(), step.handler()))
            }
            _ => None,
        }
    }
}

impl Step<'_, '_> {
    /// The first argument as a string.
    pub fn text(&self) -> String {
        self.arguments
            .first()
            .and_then(Value::text)
            .map_or_else(|| placeholder(&self.call.written), str::to_owned)
    }

    /// The last argument as a handler.
    pub fn handler(&self) -> Handler {
        self.handler_at(self.arguments.len().saturating_sub(1))
    }

    pub fn handler_at(&self, index: usize) -> Handler {
        let term = self.call.arguments.get(self.call.arguments.len() - self.arguments.len() + index);
        let (functions, is_direct) = match (self.arguments.get(index), term) {
            (Some(Value::Function(defs)), _) => (defs.to_vec(), true),
            // The function that makes a handler holds its code.
            (_, Some(Term::Call(call))) if let Term::Function(maker) = &call.callee => (maker.clone(), false),
            (Some(Value::Closure(closure, _)), _) if closure.calls.is_empty() => {
                (vec![closure.spot.def], false)
            }
            (Some(Value::Closure(closure, _)), _) => (closure.calls.clone(), false),
            _ => return Handler::default(),
        };
        Handler { functions, is_direct, is_known: true }
    }
}

/// Gives each subcommand that a builder made the handler of the arm that matches its name.
pub(super) fn find_handlers(world: &World<'_>, entries: &mut [Entry], arms: &[Arm]) {
    let named = arms.iter().filter_map(|arm| {
        if let Key::Names(names) = &arm.key { Some((names.last()?.as_str(), (names, arm))) } else { None }
    });
    let named = grouped(named);
    let mut commands = Vec::from_iter(entries.iter_mut().filter(|entry| entry.kind == "cli_command"));
    commands.sort_by_key(|command| command.name.len());
    let mut handlers_of = rustc_hash::FxHashMap::<String, Vec<_>>::default();
    for command in commands {
        if let Some((parent, name)) = command.name.rsplit_once(' ') {
            let (path, inherited) =
                (Vec::from_iter(command.name.split(' ').map(str::to_owned)), handlers_of.get(parent));
            let (own, others) = (world.info(command.spot.def.unit), named.get(name).into_iter().flatten());
            let fitting =
                Vec::from_iter(others.filter(|(names, arm)| {
                    path.ends_with(names) && (command.spot.is_test || !arm.spot.is_test)
                }));
            // Of several arms with one name, the best is nearest, and inside the arm or the handler of the parent command.
            let rank = |(names, arm): &(&Vec<String>, &Arm)| {
                let (info, is_below) =
                    (world.info(arm.spot.def.unit), inherited.is_some_and(|it| it.contains(&arm.spot.def)));
                (
                    info.host == own.host,
                    info.package == own.package,
                    names.len(),
                    is_below,
                    arm.spot.place.file == command.spot.place.file,
                )
            };
            let best = fitting.iter().map(|it| rank(it)).max();
            command.handlers =
                arms::handlers(fitting.iter().filter(|it| Some(rank(it)) == best).map(|(_, arm)| *arm), true);
        }
        handlers_of.entry(command.name.clone()).or_default().extend(command.handlers.iter().copied());
    }
}
