//! Finds the user's compilers, interpreters and package caches: all that a command sees of the home folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::is_canonical;
use super::layout::{Mount, Mounts};
use crate::process::Environment;

/// Under the home folder. Where a tool keeps credentials beside its programs, only the programs are listed.
const IN_HOME: &str = ".rustup .nvm .fnm .volta .bun/bin .deno/bin .pyenv .rbenv .asdf .tool-versions .nix-profile \
    .sdkman/candidates .local/bin .local/lib .local/pipx/venvs .local/share/pipx/venvs .local/share/fnm \
    .local/share/mise .local/share/uv/python .local/share/uv/tools .cache/node/corepack .config/git/ignore";
/// Variables that name a toolchain's own folder.
const NAMED_BY: &str = "RUSTUP_HOME NVM_DIR VOLTA_HOME PNPM_HOME PYENV_ROOT VIRTUAL_ENV RBENV_ROOT ASDF_DATA_DIR GOROOT \
    JAVA_HOME CONDA_PREFIX";
/// What the programs in a `bin` folder expect to find beside it.
const BESIDE_BIN: [&str; 4] = ["lib", "libexec", "include", "pyvenv.cfg"];

pub struct Toolchains<'a> {
    pub home: &'a Path,
    pub environment: &'a Environment,
}

impl Toolchains<'_> {
    /// Folders that are known to hold a toolchain and nothing else.
    pub fn known(&self) -> Vec<PathBuf> {
        let listed = IN_HOME.split_whitespace().map(|path| self.home.join(path));
        let named = NAMED_BY.split_whitespace().filter_map(|name| self.environment.folder(name));
        listed.chain(named).chain([self.cargo_home().join("bin")]).filter(|path| self.is_showable(path)).collect()
    }

    /// The `bin` folders on `PATH`, whose links must already be resolved, and what goes with them.
    pub fn on_path(&self) -> Vec<PathBuf> {
        let mut found = self.environment.path();
        found.retain(|folder| ["bin", "sbin", ".bin", "shims"].iter().any(|name| folder.ends_with(name)));
        let prefixes = found.iter().filter_map(|bin| bin.parent()).filter(|prefix| *prefix != self.home);
        let beside: Vec<_> = prefixes.flat_map(|prefix| BESIDE_BIN.map(|name| prefix.join(name))).collect();
        found.extend(beside.into_iter().filter(|path| is_canonical(path)));
        found.retain(|path| self.is_showable(path));
        found
    }

    /// The user's own downloads are shown read-only: code that a command changed there would later run outside the
    /// sandbox. Downloads go to the project's `own` caches instead, and one that holds anything is used from then on.
    pub fn caches(&self, own: Option<&Path>, network: bool) -> Mounts {
        let caches = [
            ("cargo-registry", self.cargo_home().join("registry")),
            ("cargo-git", self.cargo_home().join("git")),
            ("go-modules", self.home.join("go/pkg/mod")),
            ("maven", self.home.join(".m2/repository")),
        ];
        let mount = |(name, users): (&str, PathBuf)| {
            let in_use = |own: &PathBuf| match network {
                true => fs::create_dir_all(own).is_ok(),
                false => fs::read_dir(own).is_ok_and(|mut entries| entries.next().is_some()),
            };
            match own.map(|own| own.join(name)).filter(in_use) {
                Some(own) => Some((users, Mount::Writable(own))),
                None => {
                    let real = users.canonicalize().ok().filter(|real| real.file_name() == users.file_name())?;
                    Some((users, Mount::ReadOnly(real)))
                }
            }
        };
        caches.into_iter().filter_map(mount).collect()
    }

    /// Cargo's config says which mirror the cached crates came from, and may also hold tokens.
    pub fn cargo_config(&self) -> Option<(PathBuf, Mount)> {
        let path = self.cargo_home().join("config.toml");
        let mut config: toml::Table = fs::read_to_string(&path).ok()?.parse().ok()?;
        remove_credentials(&mut config);
        Some((path, Mount::Text(config.to_string())))
    }

    /// Where these tools keep credentials among their own files.
    pub fn credentials(&self) -> Vec<PathBuf> {
        let cargo = ["credentials", "credentials.toml"].map(|name| self.cargo_home().join(name));
        let path = self.environment.path();
        let prefixes = path.iter().filter_map(|bin| bin.parent());
        prefixes
            .flat_map(|prefix| ["etc/npmrc", "pip.conf", ".condarc"].map(|name| prefix.join(name)))
            .chain(cargo)
            .collect()
    }

    fn cargo_home(&self) -> PathBuf {
        self.environment.folder("CARGO_HOME").unwrap_or_else(|| self.home.join(".cargo"))
    }

    fn is_showable(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| !self.home.starts_with(real))
    }
}

fn remove_credentials(table: &mut toml::Table) {
    let has_password = |text: &str| url::Url::parse(text).is_ok_and(|url| url.password().is_some());
    table.retain(|key, value| {
        !["token", "secret-key", "env", "credential-provider"].contains(&key)
            && !value.as_str().is_some_and(has_password)
    });
    table.iter_mut().filter_map(|(_, value)| value.as_table_mut()).for_each(remove_credentials);
}
