mod answers;
mod caches;
mod differential;
mod engine_faults;
mod fuzz;
mod manual;
mod problems;
mod sample;
