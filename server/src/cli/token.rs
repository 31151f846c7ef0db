//! The secret that every request has to carry.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::store::private_file;

/// From `AMBIT_TOKEN`, or else made once and kept in the data folder.
pub fn load(data_dir: &Path) -> anyhow::Result<String> {
    let path = data_dir.join("token");
    let (token, source) = match std::env::var_os("AMBIT_TOKEN") {
        Some(token) => (token.to_string_lossy().into_owned(), "AMBIT_TOKEN".to_owned()),
        None => (
            kept(&path).with_context(|| format!("cannot keep the token in {}", path.display()))?,
            path.display().to_string(),
        ),
    };
    let token = token.trim_start_matches('\u{feff}').trim();
    let sendable = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(
        sendable,
        "the token in {source} is empty, or has a space or a character that is not ASCII. Change it or remove it"
    );
    Ok(token.to_owned())
}

fn kept(path: &Path) -> std::io::Result<String> {
    let (mut file, mut token) = (private_file(path)?, String::new());
    if file.read_to_string(&mut token)? == 0 {
        token = format!("{}{}\n", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple());
        file.write_all(token.as_bytes())?;
    }
    Ok(token)
}
