//! The variables that a child inherits. They are listed by name, so that no key passes, whatever it is called.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

const BASIC: &str = "HOME USER LOGNAME SHELL TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES LC_NUMERIC \
    LC_TIME APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT USERNAME \
    USERPROFILE";
const TOOLCHAINS: &str = "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL NVM_DIR VOLTA_HOME PNPM_HOME \
    PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX RBENV_ROOT ASDF_DATA_DIR GOROOT JAVA_HOME CC CXX PKG_CONFIG_PATH";
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy";
const CERTIFICATES: &str =
    "SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE";
const DESKTOP: &str = "TMPDIR TEMP TMP DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK \
    GNUPGHOME DOCKER_HOST XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME";

/// How much of the machine a child can reach, and so which variables are of use to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Files,
    Network,
    Machine,
}

#[derive(Debug, Clone, Default)]
pub struct Environment(BTreeMap<String, OsString>);

impl Environment {
    /// The listed part of the server's own environment, and the variables that `also` names.
    pub fn inherit(reach: Reach, also: &[String]) -> Self {
        let lists: &[&str] = match reach {
            Reach::Files => &[BASIC, TOOLCHAINS],
            Reach::Network => &[BASIC, TOOLCHAINS, PROXIES, CERTIFICATES],
            Reach::Machine => &[BASIC, TOOLCHAINS, PROXIES, CERTIFICATES, DESKTOP],
        };
        let also = also.iter().map(String::as_str).filter(|name| *name != "AMBIT_TOKEN");
        let names = lists.iter().flat_map(|list| list.split_whitespace()).chain(also);
        let mut inherited = Self(names.filter_map(|name| Some((name.to_owned(), env::var_os(name)?))).collect());
        // A relative entry would find programs in whichever project the child runs in.
        let path = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
        inherited.set_path(env::split_paths(&path).filter(|folder| folder.is_absolute()));
        inherited
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// The value of a variable that names a folder.
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        self.0.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// The files and folders of certificates that the variables name.
    pub fn certificates(&self) -> impl Iterator<Item = PathBuf> {
        CERTIFICATES.split_whitespace().filter_map(|name| self.folder(name))
    }

    pub fn path(&self) -> Vec<PathBuf> {
        self.0.get("PATH").map_or_default(|path| env::split_paths(path).collect())
    }

    pub fn set_path(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        self.set("PATH", env::join_paths(folders).unwrap_or_default());
    }

    /// Finds a program by its absolute path, or on this environment's `PATH`. Never in the working directory.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in_global(program, self.0.get("PATH")).ok()?.find(|found| found.is_absolute()).or_else(|| {
            let path = PathBuf::from(program);
            (path.is_absolute() && path.is_file()).then_some(path)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &OsString)> {
        self.0.iter()
    }
}
