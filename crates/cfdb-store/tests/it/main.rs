mod caches;
mod sample;
