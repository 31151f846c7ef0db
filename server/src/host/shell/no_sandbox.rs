//! The sandbox of a system that has none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Job, Ran, Swept};
use crate::config::ShellConfig;
use crate::host::{Folder, Supervisor};
use crate::policy::{Ceiling, Failure, PathRules};

pub fn catch_up(_: &Path, _: &Arc<PathRules>) -> Vec<(PathBuf, Swept)> {
    Vec::new()
}

pub enum Sandbox {}

impl Sandbox {
    pub async fn probe(_: &ShellConfig, _: &Path, _: &Ceiling) -> Result<Arc<Self>, String> {
        Err("The sandbox needs Linux: run Ambit in a virtual machine or WSL 2 to have one.".to_owned())
    }

    pub fn describe(&self) -> String {
        match *self {}
    }

    pub async fn run(self: Arc<Self>, _: Folder, _: Job, _: Arc<dyn Supervisor>) -> Result<Ran, Failure> {
        match *self {}
    }
}
