//! The life of one plugin: it starts in the background, keeps its list of tools current, and ends.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{PluginDefinition, PluginInfo, PluginState};
use anyhow::{Context, bail};
use rmcp::model::{CallToolRequestParams, JsonObject, PaginatedRequestParams, Tool};
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::{Client, Process, Service};
use super::{Answer, Offer, definition};

/// Long enough for a launcher such as `npx` to download the plugin first.
const START_LIMIT: Duration = Duration::from_secs(60);
const MAX_TOOLS: usize = 500;
/// A plugin that announces changes without end is listed no more often than this.
const RELIST_PAUSE: Duration = Duration::from_millis(100);
const RECONNECT_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];

pub type OnChange = Arc<dyn Fn() + Send + Sync>;

enum Status {
    Starting,
    Ready { peer: Peer<RoleClient>, offers: Vec<Offer>, skipped: Vec<String> },
    Failed { notices: Vec<String> },
}

pub struct Plugin {
    name: String,
    pub definition: PluginDefinition,
    status: watch::Sender<Status>,
    client: Client,
    on_change: OnChange,
    pub stop: CancellationToken,
}

impl Plugin {
    pub fn new(name: &str, definition: PluginDefinition, on_change: OnChange, stop: CancellationToken) -> Self {
        let status = watch::Sender::new(Status::Starting);
        Self { name: name.to_owned(), definition, status, client: Client::default(), on_change, stop }
    }

    pub fn info(&self) -> PluginInfo {
        let (state, notices) = match &*self.status.borrow() {
            Status::Starting => (PluginState::Starting, Vec::new()),
            Status::Ready { skipped, .. } => (PluginState::Ready, skipped.clone()),
            Status::Failed { notices } => (PluginState::Failed, notices.clone()),
        };
        PluginInfo { name: self.name.clone(), target: definition::target(&self.definition), state, notices }
    }

    pub fn offers(&self) -> Vec<Offer> {
        match &*self.status.borrow() {
            Status::Ready { offers, .. } => offers.clone(),
            _ => Vec::new(),
        }
    }

    /// Returns once the plugin is ready or has failed.
    pub async fn started(&self) {
        let _ = self.status.subscribe().wait_for(|status| !matches!(status, Status::Starting)).await;
    }

    /// Returns once the plugin has failed or been stopped, and its processes are gone.
    pub async fn ended(&self) {
        let _ = self.status.subscribe().wait_for(|status| matches!(status, Status::Failed { .. })).await;
    }

    /// Fails with words for the model. Dropping the future tells the plugin to cancel.
    pub async fn call(&self, offer: &Offer, arguments: JsonObject) -> Result<Answer, String> {
        let name = &self.name;
        let down = || format!("The plugin {name} is not running. The user can see why, and restart it, in Settings.");
        let peer = match &*self.status.borrow() {
            Status::Ready { peer, offers, .. } if offers.iter().any(|now| now.pin == offer.pin) => peer.clone(),
            Status::Ready { .. } => {
                return Err(format!(
                    "The plugin {name} has changed or dropped this tool since the session was given it, so it did \
                     not run. The user can start a new session to get the plugin's present tools."
                ));
            }
            _ => return Err(down()),
        };
        let request = CallToolRequestParams::new(offer.tool.clone()).with_arguments(arguments);
        peer.call_tool(request).await.map(Answer::new).map_err(|error| {
            // A restarted site often refuses the old session with a 400, and not the 404 that starts a new one.
            // Listing its tools shows whether the line still works.
            if self.definition.url.is_some() {
                self.client.relist.notify_one();
            }
            let cause = match error {
                ServiceError::TransportClosed => return format!("The call was cut off. {}", down()),
                ServiceError::McpError(error) => error.message.into_owned(),
                ServiceError::TransportSend(error) => format!("{:#}", anyhow::Error::from_boxed(error.error)),
                other => other.to_string(),
            };
            format!("The plugin {name} failed: {}", definition::redact(&self.definition, &cause))
        })
    }

    /// Runs until the plugin is stopped or has failed for good. A site that has once worked is tried again.
    pub async fn run(&self) {
        let [shortest, longest] = RECONNECT_PAUSES;
        let mut pause = None;
        loop {
            let notices = self.live().await;
            let was_ready = matches!(*self.status.borrow(), Status::Ready { .. });
            if was_ready && self.definition.url.is_some() && !self.stop.is_cancelled() {
                pause = Some(shortest);
                self.publish(Status::Starting);
                continue;
            }
            if !matches!(*self.status.borrow(), Status::Failed { .. }) {
                if !self.stop.is_cancelled() {
                    tracing::warn!(plugin = self.name, "a plugin is not running; Settings shows why");
                }
                self.publish(Status::Failed { notices });
            }
            let Some(wait) = pause else { return };
            let Some(()) = self.stop.run_until_cancelled(sleep(wait)).await else { return };
            pause = Some(longest.min(2 * wait));
        }
    }

    /// One connection, from start to end. Returns why it ended.
    async fn live(&self) -> Vec<String> {
        let (mut service, mut process) = (None, None);
        let cause = tokio::select! {
            biased;
            () = self.stop.cancelled() => "It was stopped.".to_owned(),
            Err(error) = self.serve(&mut service, &mut process) => format!("{error:#}"),
        };
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(Duration::from_secs(1)).await;
        }
        let mut notices = vec![cause];
        if let Some(process) = process {
            let (code, last_words) = process.end().await;
            notices.extend(code.map(|code| format!("Its exit code was {code}.")));
            notices.extend((!last_words.is_empty()).then_some(last_words));
        }
        notices.iter().map(|notice| definition::redact(&self.definition, notice)).collect()
    }

    /// What it opens is left in `service` and `process`, for the caller to close in good order.
    async fn serve(&self, service: &mut Option<Service>, process: &mut Option<Process>) -> anyhow::Result<!> {
        let silent = || format!("It did not answer within {} seconds.", START_LIMIT.as_secs());
        let connected = timeout(START_LIMIT, self.client.connect(&self.definition, process)).await.ok();
        let peer = service.insert(connected.with_context(silent)??).peer().clone();
        let mut gone = pin!(async {
            match process {
                Some(process) => process.exited().await,
                None => std::future::pending().await,
            }
        });
        loop {
            let tools = timeout(START_LIMIT, list(&peer)).await.ok().with_context(silent)?;
            let (offers, skipped) = self.convert(&tools.context("Its tools could not be listed")?);
            self.publish(Status::Ready { peer: peer.clone(), offers, skipped });
            tokio::select! {
                () = self.client.relist.notified() => sleep(RELIST_PAUSE).await,
                () = &mut gone => bail!("It ended by itself."),
            }
        }
    }

    /// The tools that can be offered, and a notice for each that cannot.
    fn convert(&self, tools: &[Tool]) -> (Vec<Offer>, Vec<String>) {
        let (mut offers, mut skipped, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for tool in tools.iter().take(MAX_TOOLS) {
            let offer = match seen.insert(&tool.name) {
                true => Offer::new(&self.name, &self.definition, tool),
                false => Err("it is listed twice".to_owned()),
            };
            match offer {
                Ok(offer) => offers.push(offer),
                Err(reason) => skipped.push(format!("The tool {} was skipped because {reason}.", tool.name)),
            }
        }
        if tools.len() > MAX_TOOLS {
            skipped.push(format!("It has over {MAX_TOOLS} tools, and only the first {MAX_TOOLS} are used."));
        }
        (offers, skipped)
    }

    fn publish(&self, status: Status) {
        self.status.send_replace(status);
        (self.on_change)();
    }
}

/// Reads pages until the last, or until there are more tools than can be used.
async fn list(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, ServiceError> {
    let (mut tools, mut cursor) = (Vec::new(), None);
    // One that declares no tools, having only prompts or resources, must not be asked for them.
    let mut more = peer.peer_info().is_some_and(|info| info.capabilities.tools.is_some());
    while more {
        let page = peer.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await?;
        tools.extend(page.tools);
        // Some mark the last page with an empty cursor, and would start again if it were sent back.
        cursor = page.next_cursor.filter(|next| !next.is_empty());
        more = cursor.is_some() && tools.len() <= MAX_TOOLS;
    }
    Ok(tools)
}
