//! The real binary, with a home, a project folder and a mock model of its own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Mock, PATIENCE, Session};

pub const TOKEN: &str = "test-token-0123456789abcdef";

/// Shared, as making one takes a while. It keeps no connection, since each test has a runtime of its own.
static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .pool_max_idle_per_host(0)
        .timeout(PATIENCE)
        .build()
        .unwrap()
});

pub struct Ambit {
    pub model: Mock,
    /// Holds `home`, `project`, `data`, `config.toml` and `log`.
    pub dir: PathBuf,
    pub project: PathBuf,
    /// Used at each start.
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// `127.0.0.1:PORT`, which changes at each start.
    pub host: String,
    child: Option<Child>,
    _scratch: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// `Null` if it is not JSON.
    pub body: Value,
    pub text: String,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        Self { status, body: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    #[track_caller]
    pub fn ok<T: DeserializeOwned>(self) -> T {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_value(self.body).unwrap()
    }

    #[track_caller]
    pub fn succeeds(self) {
        self.ok::<Value>();
    }

    #[track_caller]
    pub fn fails(&self, status: u16, words: &str) {
        assert_eq!(self.status, status, "{}", self.text);
        assert!(
            self.body["error"].as_str().is_some_and(|error| error.contains(words)),
            "no {words:?} in {}",
            self.text
        );
    }
}

impl Ambit {
    pub async fn start() -> Self {
        Self::with_config("").await
    }

    /// `more` follows the mock's `[providers.mock]` table.
    pub async fn with_config(more: &str) -> Self {
        let mut ambit = Self::unstarted().await;
        ambit.configure(more);
        ambit.restart().await;
        ambit
    }

    /// Change its `args`, `env` and files, and then call `restart`.
    pub async fn unstarted() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path().canonicalize().unwrap();
        for folder in ["home", "project"] {
            std::fs::create_dir(dir.join(folder)).unwrap();
        }
        let env = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", dir.join("home").display().to_string()),
            ("AMBIT_TOKEN", TOKEN.into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        let (model, project) = (Mock::start().await, dir.join("project"));
        let ambit =
            Self { model, dir, project, args: vec![], env, host: String::new(), child: None, _scratch: scratch };
        ambit.configure("");
        ambit
    }

    /// Sets a variable for the next start.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.env.push((name.to_owned(), value.as_ref().to_str().unwrap().to_owned()));
    }

    /// Puts first on `PATH` a bubblewrap that fails, as it does in many containers.
    #[cfg(target_os = "linux")]
    pub fn break_bubblewrap(&mut self) {
        let bin = self.dir.join("bin");
        std::fs::create_dir(&bin).unwrap();
        std::os::unix::fs::symlink(which::which("false").unwrap(), bin.join("bwrap")).unwrap();
        self.set_env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    }

    pub fn config_path(&self) -> PathBuf {
        self.dir.join("config.toml")
    }

    pub fn configure(&self, more: &str) {
        let url = self.model.url("/v1");
        let provider = format!(
            "[providers.mock]\napi = \"openai-completions\"\nbase_url = \"{url}\"\nmodels = [\"m\", \"other\"]"
        );
        std::fs::write(self.config_path(), format!("default_model = \"mock/m\"\n{provider}\n{more}")).unwrap();
    }

    /// The binary with `args` and then this one's config and data folder, in the project folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ambit"));
        command.args(args).arg("--config").arg(self.config_path()).arg("--data-dir").arg(self.dir.join("data"));
        command.env_clear().envs(self.env.iter().cloned()).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// Kills it if it is running, and starts it.
    pub async fn restart(&mut self) {
        let mut command = self.command(&["-p", "0", "--no-open"]);
        command.args(&self.args);
        self.launch(command).await;
    }

    /// As `restart`, with any command that runs the server.
    pub async fn launch(&mut self, mut command: Command) {
        self.kill();
        let log = std::fs::File::options().create(true).append(true).open(self.dir.join("log")).unwrap();
        let child = self.child.insert(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut out = BufReader::new(child.stdout.take().unwrap());
        let link = move || ((&mut out).lines().map_while(Result::ok).find(|line| line.contains("#token=")), out);
        let (link, out) = tokio::task::spawn_blocking(link).await.unwrap();
        child.stdout = Some(out.into_inner());
        self.host =
            link.unwrap_or_else(|| panic!("it did not start: {}", self.log())).split('/').nth(2).unwrap().to_owned();
    }

    /// Starts it, expects it to exit with an error, and gives what it said.
    pub fn refusal(&self, args: &[&str]) -> String {
        let output = self.command(&[&["--no-open"], args].concat()).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().expect("it is running").id()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    /// Sends a signal such as `TERM`, and waits for the exit.
    pub async fn signal(&mut self, signal: &str) -> ExitStatus {
        assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", self.pid())).status().unwrap().success());
        let status =
            super::until("the server to exit", async || self.child.as_mut().unwrap().try_wait().unwrap()).await;
        self.child = None;
        status
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.dir.join("log")).unwrap_or_default()
    }

    /// Writes a file in the project, making its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).symlink_metadata().is_ok()
    }

    /// With no token.
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        CLIENT.request(method, format!("http://{}{path}", self.host))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(TOKEN)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Answer {
        Answer::to(self.request(method, path).json(&body)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send(Method::POST, path, body).await
    }

    /// A new session in the project folder.
    pub async fn session(&self, tools: &[&str]) -> Session<'_> {
        self.opened(self.post("/api/agent/new", json!({ "cwd": self.project, "toolNames": tools })).await)
    }

    /// The session that a `new` or a `fork` has made.
    #[track_caller]
    pub fn opened(&self, answer: Answer) -> Session<'_> {
        self.resume(&answer.ok::<ambit_shared::api::Created>().session_id)
    }

    /// A session by its id, as after a restart.
    pub fn resume(&self, id: &str) -> Session<'_> {
        Session { ambit: self, id: id.to_owned() }
    }
}

impl Drop for Ambit {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}
