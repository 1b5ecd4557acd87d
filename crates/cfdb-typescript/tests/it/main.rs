mod calls;
mod determinism;
mod flow;
mod items;
mod projects;
mod robustness;
mod support;
mod uses;
