mod answers;
mod caches;
mod differential;
mod problems;
mod sample;
