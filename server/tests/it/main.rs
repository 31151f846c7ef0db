//! Black-box tests: each runs the real binary on folders and mock servers of its own.

mod support;

mod boundary;
mod check;
mod plugins;
mod render;
mod shell;
