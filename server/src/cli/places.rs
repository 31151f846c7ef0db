//! Where Ambit's own files are: as given, or in the XDG folders.

use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

use super::args::PlaceArgs;
use crate::config::ConfigFile;

impl PlaceArgs {
    pub fn config_file(&self) -> anyhow::Result<ConfigFile> {
        let path = match &self.config {
            Some(path) => std::path::absolute(path)?,
            None => base()?.config_dir().join("ambit").join("config.toml"),
        };
        if self.config.is_some() && !path.exists() {
            tracing::warn!(path = %path.display(), "there is no such config file, so the defaults apply");
        }
        Ok(ConfigFile::new(path))
    }

    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        match &self.data_dir {
            Some(path) => Ok(std::path::absolute(path)?),
            None => Ok(base()?.data_dir().join("ambit")),
        }
    }
}

fn base() -> anyhow::Result<impl BaseStrategy> {
    etcetera::choose_base_strategy().context("there is no home folder; set HOME, or give --config and --data-dir")
}
