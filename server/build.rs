//! Builds the client for wasm32 and lays out the page's files for `http::assets` to embed,
//! so that one cargo command makes the whole product.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// Set it to leave the WASM out, for lints and for work on the server alone.
const SKIP_CLIENT: &str = "AMBIT_SKIP_CLIENT";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("the server is in a workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    let watch = |path: &str| println!("cargo::rerun-if-changed={}", root.join(path).display());
    println!("cargo::rerun-if-env-changed={SKIP_CLIENT}");
    ["style", "frontend/index.html", "frontend/public"].into_iter().for_each(watch);

    let mut files = vec![("style/app.css".to_owned(), stylesheet(&root.join("style"))?.into_bytes())];
    for file in fs::read_dir(root.join("frontend/public"))? {
        let file = file?;
        files.push((file.file_name().to_string_lossy().into_owned(), fs::read(file.path())?));
    }
    if env::var_os(SKIP_CLIENT).is_none() {
        ["frontend/src", "frontend/Cargo.toml", "shared/src", "Cargo.lock"].into_iter().for_each(watch);
        files.extend(bind(&compile_client(root, &out, release)?, release)?);
    }
    files.sort();
    write_table(&files, &out, release)
}

/// `app.css` with its imports inlined, which spares the browser a round of requests.
fn stylesheet(style: &Path) -> Result<String> {
    fs::read_to_string(style.join("app.css"))?
        .lines()
        .filter_map(|line| line.strip_circumfix("@import \"", "\";"))
        .map(|name| fs::read_to_string(style.join(name)).with_context(|| format!("reading style/{name}")))
        .collect()
}

fn compile_client(root: &Path, out: &Path, release: bool) -> Result<PathBuf> {
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    // The outer cargo holds the lock on its own folder, so the nested one needs another.
    let target = out.ancestors().nth(4).context("OUT_DIR is inside the profile's folder")?.join("client");
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--package", "ambit-frontend", "--target", "wasm32-unknown-unknown"])
        .args(["--profile", profile, "--target-dir"])
        .arg(&target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env("CARGO_ENCODED_RUSTFLAGS", "--cfg=erase_components")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the client did not build; it needs `rustup target add wasm32-unknown-unknown`");
    Ok(target.join("wasm32-unknown-unknown").join(profile).join("ambit-frontend.wasm"))
}

/// The module and its JavaScript glue, under the names that Trunk gives them.
fn bind(wasm: &Path, release: bool) -> Result<[(String, Vec<u8>); 2]> {
    let mut output = wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .omit_default_module_path(false)
        .demangle(false)
        .remove_name_section(release)
        .remove_producers_section(true)
        .generate_output()?;
    Ok([
        ("ambit-frontend.js".to_owned(), output.js().as_bytes().to_vec()),
        ("ambit-frontend_bg.wasm".to_owned(), output.wasm_mut().emit_wasm()),
    ])
}

/// Writes `assets.rs`: an array of `Asset` expressions. Only a release pays for compression.
fn write_table(files: &[(String, Vec<u8>)], out: &Path, release: bool) -> Result<()> {
    let mut table = String::from("&[\n");
    for (index, (path, bytes)) in files.iter().enumerate() {
        let mut variants = vec![("identity", bytes.clone())];
        if release {
            variants.splice(..0, [("br", brotli(bytes)?), ("gzip", gzip(bytes)?)]);
        }
        let mut hasher = std::hash::DefaultHasher::new();
        std::hash::Hasher::write(&mut hasher, bytes);
        let etag = format!("W/\"{:x}\"", std::hash::Hasher::finish(&hasher));
        write!(table, "Asset {{ path: {path:?}, etag: {etag:?}, variants: &[")?;
        for (encoding, bytes) in variants {
            let file = out.join(format!("asset-{index}.{encoding}"));
            fs::write(&file, bytes)?;
            write!(table, "({encoding:?}, include_bytes!({file:?})), ")?;
        }
        table.push_str("] },\n");
    }
    Ok(fs::write(out.join("assets.rs"), table + "]")?)
}

fn brotli(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, 11, 22);
    writer.write_all(bytes)?;
    Ok(writer.into_inner())
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    writer.write_all(bytes)?;
    Ok(writer.finish()?)
}
