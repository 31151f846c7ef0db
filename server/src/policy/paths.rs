//! Which paths are secret (never read, searched or written) and which are protected (never written).

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Context;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::config::FilesConfig;

#[rustfmt::skip]
const SECRET: &[&str] = &[
    ".env", ".env.*", "!.env.example",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub",
    "*.pem", "!cacert.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore",
    ".ssh", ".gnupg", ".aws", ".azure", ".kube", "**/.config/gcloud", "**/.docker/config.json",
    ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass",
    ".git-credentials", "**/.config/git/credentials", "**/.config/gh/hosts.yml",
    "**/.cargo/credentials", "**/.cargo/credentials.toml",
    "**/.pi/agent/auth.json", "**/.codex/auth.json", "**/.claude/.credentials.json",
];

#[rustfmt::skip]
const PROTECTED: &[&str] = &[
    ".git", ".hg", ".jj", ".gitconfig", "**/.config/git",
    ".husky", ".githooks", ".git-hooks", ".lefthook", "lefthook.yml", ".lefthook.yml", ".pre-commit-config.yaml",
    ".envrc", ".direnv",
    ".vscode", "*.code-workspace", ".idea", ".zed", ".helix", ".devcontainer", ".nvim.lua", ".exrc", ".vimrc",
    ".dir-locals.el",
    ".claude", ".codex", ".cursor", ".gemini", ".pi", ".opencode", "opencode.json", "opencode.jsonc", ".mcp.json",
    ".profile", ".bashrc", ".bash_profile", ".bash_login", ".zshrc", ".zshenv", ".zprofile", "**/.config/fish",
];

/// Holds every process's environment, and so the server's keys.
const PROCESS_FILES: &str = "/proc";

static BUILT_IN_SECRET: LazyLock<Gitignore> = LazyLock::new(|| compile(SECRET).expect("the list is valid"));
static BUILT_IN_PROTECTED: LazyLock<Gitignore> = LazyLock::new(|| compile(PROTECTED).expect("the list is valid"));

/// Judges names only. The handles in `host` resolve links first, and ask about every name on the way.
pub struct PathRules {
    secret: List,
    protected: List,
    own: Vec<PathBuf>,
    /// Folded paths that no pattern can negate.
    fixed: Vec<String>,
}

impl PathRules {
    /// `own` is Ambit's config, keys and data, as absolute paths.
    pub fn new(config: &FilesConfig, own: &[PathBuf]) -> anyhow::Result<Self> {
        let resolved: Vec<_> = own.iter().map(|path| without_links(path)).collect();
        let fixed = own.iter().chain(&resolved).map(|path| fold_path(path)).chain([PROCESS_FILES.to_owned()]).collect();
        Ok(Self {
            secret: List {
                built_in: &BUILT_IN_SECRET,
                configured: compile(&config.secret).context("fix `secret` under [files] in the config")?,
            },
            protected: List {
                built_in: &BUILT_IN_PROTECTED,
                configured: compile(&config.protected).context("fix `protected` under [files] in the config")?,
            },
            own: resolved,
            fixed,
        })
    }

    /// Ambit's config, keys and data, with links resolved.
    pub fn own(&self) -> &[PathBuf] {
        &self.own
    }

    /// Whether the path, or any folder that it lies in up to the top of the disk, is secret.
    pub fn is_secret(&self, root: &Path, relative: &Path, is_dir: bool) -> bool {
        let name = Name::new(root, relative);
        self.is_fixed(&name) || self.secret.covers(&name, is_dir)
    }

    pub fn is_protected(&self, root: &Path, relative: &Path, is_dir: bool) -> bool {
        let name = Name::new(root, relative);
        self.is_fixed(&name) || self.protected.covers(&name, is_dir)
    }

    /// A quicker [`Self::is_secret`] for a walk, which already knows that the parent folder is not.
    pub fn is_secret_entry(&self, root: &Path, relative: &Path, is_dir: bool) -> bool {
        let name = Name::new(root, relative);
        self.is_fixed(&name) || self.secret.verdict(&name, name.text.len(), is_dir) == Some(true)
    }

    /// A quicker [`Self::is_protected`] for a walk, which already knows that the parent folder is not.
    pub fn is_protected_entry(&self, root: &Path, relative: &Path, is_dir: bool) -> bool {
        let name = Name::new(root, relative);
        self.is_fixed(&name) || self.protected.verdict(&name, name.text.len(), is_dir) == Some(true)
    }

    fn is_fixed(&self, name: &Name) -> bool {
        let mut rests = self.fixed.iter().filter_map(|path| name.text.strip_prefix(path.as_str()));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

struct List {
    built_in: &'static LazyLock<Gitignore>,
    configured: Gitignore,
}

impl List {
    /// The deepest verdict wins, so the config can free one file inside a listed folder.
    fn covers(&self, name: &Name, is_dir: bool) -> bool {
        let parents = name.text.rmatch_indices('/').map(|(end, _)| (end, true));
        let mut levels = [(name.text.len(), is_dir)].into_iter().chain(parents);
        levels.find_map(|(end, is_dir)| self.verdict(name, end, is_dir)).unwrap_or(false)
    }

    /// What the patterns say of `name` up to `end`, leaving its parents aside.
    fn verdict(&self, name: &Name, end: usize, is_dir: bool) -> Option<bool> {
        let absolute = &name.text[..end];
        let configured = [absolute.get(name.relative_at..), Some(absolute)].into_iter().flatten();
        match configured.map(|path| self.configured.matched(path, is_dir)).find(|found| !found.is_none()) {
            Some(found) => Some(found.is_ignore()),
            None => self.built_in.matched(absolute, is_dir).is_ignore().then_some(true),
        }
    }
}

/// A folded absolute path, and where its part below the session's folder starts.
struct Name {
    text: String,
    relative_at: usize,
}

impl Name {
    fn new(root: &Path, relative: &Path) -> Self {
        let mut text = fold_path(root);
        let relative_at = text.len() + 1;
        if !relative.is_empty() {
            text.push('/');
            text.push_str(&fold_path(relative));
        }
        Self { text, relative_at }
    }
}

/// Taken as a plain name, `~/notes` would make a folder called `~`.
pub fn expand_home(path: &str) -> PathBuf {
    let expanded = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    expanded.unwrap_or_else(|| path.into())
}

fn compile(patterns: &[impl AsRef<str>]) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        builder.add_line(None, &fold(pattern.as_ref()))?;
    }
    Ok(builder.build()?)
}

/// Folding both sides keeps most patterns plain lookups. Upper case comes first because file systems that ignore
/// case also take `ſ` for `s`.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

fn fold_path(path: &Path) -> String {
    let mut text = fold(&path.to_string_lossy());
    if cfg!(windows) {
        text = text.replace('\\', "/");
    }
    text.truncate(text.trim_end_matches('/').len());
    text
}

/// Resolves as much of `path` as exists: a config that is saved later must be secret too.
fn without_links(path: &Path) -> PathBuf {
    let resolved = path
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect()));
    resolved.unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(secret: &[&str]) -> PathRules {
        let config = FilesConfig { secret: secret.iter().map(|&line| line.to_owned()).collect(), protected: vec![] };
        PathRules::new(&config, &["/p/data".into()]).unwrap()
    }

    #[track_caller]
    fn check(rules: &PathRules, root: &str, secret: &[&str], open: &[&str]) {
        for path in secret.iter().chain(open) {
            assert_eq!(rules.is_secret(root.as_ref(), path.as_ref(), false), secret.contains(path), "{root} {path}");
        }
    }

    #[test]
    fn secrets_match_at_any_depth_and_in_any_case() {
        let secret = [".env", "a/b/.ENV.local", ".ſſh/x", "tls/server.KEY", ".aws/.env.example", "data/ambit.db"];
        check(&rules(&[]), "/p", &secret, &[".env.example", "env.rs", "id_rsa.pub", "database", ".envrc", ""]);
    }

    #[test]
    fn the_folders_above_the_session_count() {
        check(&rules(&[]), "/home/me/.ssh/keys", &["", "notes"], &[]);
        check(&rules(&[]), "/home/me/.cargo", &["credentials.toml"], &["config.toml"]);
        check(&rules(&[]), "/", &["proc/self/environ", "p/data"], &["process", ""]);
        assert!(rules(&[]).is_protected("/p/.git/hooks".as_ref(), "pre-commit".as_ref(), false));
    }

    #[test]
    fn the_config_extends_and_negates_but_never_frees_ambits_own_files() {
        let rules = rules(&["/Vault", "*.sqlite", "!/.env.test", "!.ssh/config", "!data", "!ambit.db"]);
        let secret = ["vault/a", "x/y.sqlite", "x/.env.test", ".ssh/other", "data/ambit.db"];
        check(&rules, "/p", &secret, &["x/vault", ".env.test", ".ssh/config"]);
    }

    #[test]
    fn a_broken_pattern_is_named() {
        let config = FilesConfig { secret: vec![], protected: vec!["a[".into()] };
        let error = format!("{:#}", PathRules::new(&config, &[]).err().unwrap());
        assert!(error.contains("protected") && error.contains("a["), "{error}");
    }
}
