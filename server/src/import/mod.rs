//! `ambit import pi`: brings in pi's sessions and providers. It only ever reads pi's folder.

mod events;
mod format;
mod providers;
mod report;
mod sessions;
mod tools;
mod tree;

use std::path::Path;

use anyhow::ensure;

use crate::config::ConfigFile;
use crate::store::Store;

/// `source` is pi's agent folder. What is damaged there is named and skipped; only a fault on our side is an error.
pub async fn pi(source: &Path, config: &ConfigFile, data_dir: &Path) -> anyhow::Result<()> {
    let (sessions_dir, models_file) = (source.join("sessions"), source.join("models.json"));
    let mut report = report::Report::default();
    let files = sessions::find(if sessions_dir.is_dir() { &sessions_dir } else { source }, &mut report);
    ensure!(
        sessions_dir.is_dir() || models_file.is_file() || !files.is_empty(),
        "{} has no sessions and no models.json. Give pi's agent folder, which is usually ~/.pi/agent",
        source.display()
    );
    config.load()?;
    let store = Store::open(data_dir)?;
    if models_file.is_file() {
        providers::import(&models_file, config, &mut report)?;
    }
    sessions::import(&files, &store, &mut report).await?;
    store.sync().await?;
    report.finish();
    Ok(())
}
