pub use money::round;
