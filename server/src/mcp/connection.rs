//! Opens the line to one plugin.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::PluginDefinition;
use anyhow::Context;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion, SubscriptionFilter};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, Peer, RoleClient};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::definition::{self, Endpoint};
use crate::net;
use crate::process::{Environment, Family, Reach};

/// How long a plugin has for each step of its shutdown: its input closes, then TERM, then KILL.
const GRACE: Duration = Duration::from_millis(500);
const LAST_WORDS_BYTES: usize = 2000;
const WANTS_KEY: &str = "It wants a key, or another one. Give it in `headers`, such as Authorization = \"Bearer …\".";

pub type Service = RunningService<RoleClient, Client>;

/// Declares no capability, so a plugin cannot use the model, question the user or learn the session's folder.
#[derive(Clone, Default)]
pub struct Client {
    /// Fires when the tools should be listed again.
    pub relist: Arc<Notify>,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("ambit", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.relist.notify_one();
    }
}

impl Client {
    /// Starts the plugin, if it is a command, and leaves its process in `process` whatever happens next.
    pub async fn connect(&self, plugin: &PluginDefinition, process: &mut Option<Process>) -> anyhow::Result<Service> {
        // The handshake goes first: some plugins that predate discovery hang or exit on a request that they do not know.
        let refusal = match self.open(plugin, process, ClientLifecycleMode::Initialize).await? {
            Ok(service) => return Ok(service),
            Err(error @ ClientInitializeError::JsonRpcError(_)) => error,
            Err(error) if process.is_none() && !error.is_authorization_required() => error,
            Err(error) => return Err(explain(error)),
        };
        let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        let service = self.open(plugin, process, discover).await?.map_err(|_| explain(refusal))?;
        self.subscribe(service.peer()).await;
        Ok(service)
    }

    async fn open(
        &self,
        plugin: &PluginDefinition,
        process: &mut Option<Process>,
        lifecycle: ClientLifecycleMode,
    ) -> anyhow::Result<Result<Service, ClientInitializeError>> {
        Ok(match definition::endpoint(plugin)? {
            Endpoint::Command(program) => {
                let (started, pipes) = Process::start(program, plugin)?;
                *process = Some(started);
                self.clone().serve_with_lifecycle(pipes, lifecycle).await
            }
            Endpoint::Http(url, headers) => {
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
                // The headers hold keys, which must not follow a redirect to another site.
                let redirects = reqwest::redirect::Policy::custom(move |hop| {
                    let same_site = hop.url().origin() == url.origin() && hop.previous().len() < 5;
                    if same_site { hop.follow() } else { hop.stop() }
                });
                let http = net::client_builder().redirect(redirects).pool_max_idle_per_host(0).build()?;
                let transport = StreamableHttpClientTransport::with_client(http, config);
                self.clone().serve_with_lifecycle(transport, lifecycle).await
            }
        })
    }

    /// Without the handshake, a plugin tells of changes only to a client that asks.
    async fn subscribe(&self, peer: &Peer<RoleClient>) {
        let info = peer.peer_info();
        if info.and_then(|info| info.capabilities.tools.as_ref()?.list_changed) != Some(true) {
            return;
        }
        if let Ok(mut changes) = peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await {
            let changed = self.relist.clone();
            tokio::spawn(async move {
                while let Ok(Some(_)) = changes.next().await {
                    changed.notify_one();
                }
            });
        }
    }
}

fn explain(error: ClientInitializeError) -> anyhow::Error {
    match error {
        error if error.is_authorization_required() => anyhow::anyhow!(WANTS_KEY),
        ClientInitializeError::ConnectionClosed(_) => anyhow::anyhow!("It ended before it was ready."),
        ClientInitializeError::TransportError { error, .. } => {
            let cause = anyhow::Error::from_boxed(error.error);
            // The library gives the status only in words, and follows it with the whole page.
            let words = cause.to_string();
            match words.split_once("HTTP ").and_then(|(_, rest)| rest.get(..3)) {
                Some("401" | "403") => anyhow::anyhow!(WANTS_KEY),
                Some(status @ ("404" | "405")) => anyhow::anyhow!(
                    "There is no streamable HTTP endpoint at that address (HTTP {status}). It usually ends in /mcp; \
                     one that ends in /sse is for the older HTTP+SSE transport, which Ambit does not speak."
                ),
                _ => cause.context("It could not be reached"),
            }
        }
        other => anyhow::Error::new(other).context("It did not answer as an MCP server does"),
    }
}

pub struct Process {
    family: Family,
    last_words: JoinHandle<String>,
    /// Launchers such as `npx` run what they find in the working directory, so it is an empty one.
    _folder: TempDir,
}

type Pipes = (tokio::process::ChildStdout, tokio::process::ChildStdin);

impl Process {
    fn start(program: &str, plugin: &PluginDefinition) -> anyhow::Result<(Self, Pipes)> {
        let mut environment = Environment::inherit(Reach::Machine, &[]);
        for (name, value) in &plugin.env {
            environment.set(name, value);
        }
        let found = environment.find(program).with_context(|| {
            format!("There is no program {program:?} on PATH. Give its absolute path, and its arguments in `args`.")
        })?;
        let folder = TempDir::with_prefix("ambit-plugin-").context("Its working directory could not be made")?;
        let mut command = Command::new(found);
        command.args(&plugin.args).env_clear().envs(environment.iter()).current_dir(&folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut family = Family::spawn(command).with_context(|| format!("{program:?} could not be started"))?;
        let (stdout, stderr) = family.output()?;
        let pipes = (stdout, family.stdin()?);
        Ok((Self { family, last_words: tokio::spawn(last_words(stderr)), _folder: folder }, pipes))
    }

    pub async fn exited(&mut self) {
        let _ = self.family.exited().await;
    }

    /// Ends it, once its input is closed. Returns its exit code, if it left by itself, and the end of its log.
    pub async fn end(mut self) -> (Option<i32>, String) {
        let status = timeout(GRACE, self.family.exited()).await.ok().and_then(Result::ok);
        self.family.terminate(GRACE).await;
        let last_words = timeout(GRACE, self.last_words).await.ok().and_then(Result::ok);
        (status.and_then(|status| status.code()), last_words.unwrap_or_default())
    }
}

/// Reads the log for as long as the plugin lives, since a full pipe would block it.
async fn last_words(mut stderr: ChildStderr) -> String {
    let mut tail = Vec::with_capacity(4 * LAST_WORDS_BYTES);
    while stderr.read_buf(&mut tail).await.is_ok_and(|count| count > 0) {
        tail.drain(..tail.len().saturating_sub(LAST_WORDS_BYTES));
    }
    String::from_utf8_lossy(&tail).trim().to_owned()
}
