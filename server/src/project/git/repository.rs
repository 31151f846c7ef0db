//! Runs git so that it runs nothing that a repository configures, and writes nothing in it.
//!
//! Git has many ways to start a program, and gains more, so none is switched off by name. It gets a stand-in git
//! folder instead, which borrows the repository's objects and index, and has no hooks, no remotes and a config of
//! only a few settings. Commands that merely print a value are the only ones to see the real folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use crate::problem::Problem;

const GIT_TIME: Duration = Duration::from_secs(20);
pub const OUTPUT_BYTES: usize = 16 << 20;
/// The settings that decide what counts as a change. None of them names a program.
const SETTINGS: &str = r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$";
/// Enough to find the user's own config and ignore file.
const ENVIRONMENT: [&str; 4] = ["HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SYSTEMROOT"];

pub struct Repository {
    /// The folder that was asked about, from the top of the work tree: empty, or ending in `/`.
    pub prefix: String,
    /// `None` before the first commit.
    pub commit: Option<String>,
    /// `None` when `HEAD` is detached.
    pub branch: Option<String>,
    git: Git,
    index: PathBuf,
    objects: PathBuf,
    settings: Vec<String>,
    stand_in: TempDir,
}

impl Repository {
    pub async fn around(folder: &Path) -> Result<Option<Self>, Problem> {
        let Some(top) = folder.ancestors().find(|top| top.join(".git").exists()) else { return Ok(None) };
        let program = which::which("git").map_err(|_| Problem::invalid("Install git to see a project's changes."))?;
        let git = Git { program, top: top.to_owned() };
        let (places, commit, branch, settings) = tokio::try_join!(
            git.ask(&["rev-parse", "--show-object-format", "--git-dir", "--git-common-dir"]),
            git.ask(&["rev-parse", "--quiet", "--verify", "HEAD"]),
            git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]),
            git.ask(&["config", "--null", "--get-regexp", SETTINGS]),
        )?;
        let places = places.unwrap_or_default();
        let [format, own, common] = places.lines().collect::<Vec<_>>()[..] else { return Ok(None) };
        let (own, common) = (top.join(own), top.join(common));
        let stand_in = stand_in(format, commit.as_deref(), &own, &common).map_err(Problem::internal)?;
        let below = folder.strip_prefix(top).unwrap_or(folder);
        Ok(Some(Self {
            prefix: below.iter().map(|name| format!("{}/", name.display())).collect(),
            commit,
            branch,
            git,
            index: own.join("index"),
            objects: common.join("objects"),
            settings: settings
                .unwrap_or_default()
                .split_terminator('\0')
                .map(|pair| pair.replacen('\n', "=", 1))
                .collect(),
            stand_in,
        }))
    }

    /// A command's output, cut at [`OUTPUT_BYTES`]. Paths in and out are from the top of the work tree.
    pub async fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, Problem> {
        let mut command = self.git.command(self.stand_in.path().as_ref());
        command.env("GIT_INDEX_FILE", &self.index).env("GIT_OBJECT_DIRECTORY", &self.objects);
        // The repository's attributes could pick a filter from the user's config, so that is left out too.
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.stand_in.path().join("none"));
        command.env("GIT_WORK_TREE", &self.git.top).args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        output(command.args(arguments)).await?.map_err(|complaint| {
            Problem::invalid(format!("Git cannot read this repository: {complaint}. Try `git status` in a terminal."))
        })
    }
}

struct Git {
    program: PathBuf,
    top: PathBuf,
}

impl Git {
    fn command(&self, git_dir: &OsStr) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(ENVIRONMENT.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("GIT_DIR", git_dir).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]).current_dir(&self.top);
        command
    }

    /// A value from the real git folder, if it has one.
    async fn ask(&self, arguments: &[&str]) -> Result<Option<String>, Problem> {
        let answer = output(self.command(".git".as_ref()).args(arguments)).await?;
        Ok(answer.ok().map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()))
    }
}

/// What a command printed, or what it complained of.
async fn output(command: &mut Command) -> Result<Result<Vec<u8>, String>, Problem> {
    let run = async {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn()?;
        let (bytes, complaints) = tokio::try_join!(read_capped(child.stdout.take()), read_capped(child.stderr.take()))?;
        if bytes.len() == OUTPUT_BYTES || child.wait().await?.success() {
            return Ok(Ok(bytes));
        }
        io::Result::Ok(Err(String::from_utf8_lossy(&complaints).lines().last().unwrap_or_default().to_owned()))
    };
    let late = |_| Problem::upstream(format!("Git took over {} seconds. Try a smaller folder.", GIT_TIME.as_secs()));
    tokio::time::timeout(GIT_TIME, run).await.map_err(late)?.map_err(Problem::internal)
}

/// Closing the pipe at the cap ends the command.
async fn read_capped(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(OUTPUT_BYTES as u64).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}

fn stand_in(object_format: &str, commit: Option<&str>, own: &Path, common: &Path) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("ambit-git-").tempdir()?;
    let inside = |name: &str| folder.path().join(name);
    fs::create_dir(inside("refs"))?;
    fs::create_dir(inside("info"))?;
    fs::write(inside("HEAD"), commit.unwrap_or("ref: refs/heads/unborn"))?;
    let config = format!("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {object_format}\n");
    fs::write(inside("config"), config)?;
    // Git looks for the other half of a split index in its own folder.
    let names = fs::read_dir(own)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let halves = names.filter(|name| name.starts_with("sharedindex.")).map(|name| (own, name));
    for (from, name) in halves.chain([(common, "info/exclude".to_owned())]) {
        if from.join(&name).is_file() {
            fs::copy(from.join(&name), inside(&name))?;
        }
    }
    Ok(folder)
}
