//! Compares every back end with plain serial Rust. `harness.rs` says how to choose what runs.

mod data;
mod harness;
mod iterators;
mod memory;
mod processes;
mod shapes;
mod sorts;

fn main() -> std::process::ExitCode {
    processes::serve_as_child();
    harness::run(&[iterators::CASES, memory::CASES, processes::CASES, shapes::CASES, sorts::CASES])
}
