//! Black-box tests: each runs the real binary on folders and mock servers of its own.

mod support;

mod approvals;
mod boundary;
mod boundary_property;
mod check;
mod compaction;
mod door;
mod durability;
mod files;
mod import;
mod live;
mod manual;
mod models;
mod plugins;
mod render;
mod runs;
mod sessions;
mod shell;
mod stored;
mod undo;
