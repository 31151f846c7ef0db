//! Live events: SSE for scripts, and one WebSocket for each tab.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{Frame, SOCKET_PROTOCOL, Watch};
use ambit_shared::limits::LISTENERS;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderName};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::OwnedSemaphorePermit;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::agent::SessionPath;
use super::door::text;
use crate::app::App;
use crate::problem::{Problem, ProblemKind};
use crate::session::{Backlog, Wire};

const PING_EVERY: Duration = Duration::from_secs(20);
/// A tab that takes nothing for this long is dropped. It catches up when it connects again.
const STALLED_AFTER: Duration = Duration::from_secs(60);
const WATCH_BYTES: usize = 4 << 10;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(events)).routes(routes!(socket))
}

/// A session's frames as server-sent events. With `Last-Event-ID`, the entries after that one come first.
#[utoipa::path(get, path = "/api/agent/{id}/events", params(SessionPath), responses((status = OK, content_type = "text/event-stream", description = "Each event's data is a Frame.")))]
async fn events(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    let after = match text(&headers, HeaderName::from_static("last-event-id")) {
        "" => None,
        id => Some(
            id.parse().map_err(|_| Problem::invalid("Last-Event-ID has to be the id of an event from this stream."))?,
        ),
    };
    let frames = app.sessions.get(&id).await?.watch(after, Backlog::All);
    let seat = take_seat(&app)?;
    let events = frames.take_until(app.shutdown.clone().cancelled_owned()).map(move |wire| {
        let _held = &seat;
        let event = wire.seq.iter().fold(Event::default(), |event, seq| event.id(seq.to_string()));
        Ok::<_, !>(event.data(&wire.json))
    });
    // The header keeps nginx from holding events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}

/// The page's WebSocket. It takes a Watch, and sends Frames.
#[utoipa::path(get, path = "/api/socket", responses((status = SWITCHING_PROTOCOLS)))]
async fn socket(State(app): State<Arc<App>>, upgrade: WebSocketUpgrade) -> Result<Response, Problem> {
    let seat = take_seat(&app)?;
    let upgrade = upgrade.protocols([SOCKET_PROTOCOL]).max_message_size(WATCH_BYTES).max_frame_size(WATCH_BYTES);
    // Subscribed before the tab learns that it is connected, so that nothing falls between its list and this feed.
    let feed = app.feed.subscribe().boxed();
    Ok(upgrade.read_buffer_size(WATCH_BYTES).on_upgrade(async move |socket| {
        let _held = seat;
        app.shutdown.run_until_cancelled(serve_tab(&app, socket, feed)).await;
    }))
}

fn take_seat(app: &App) -> Result<OwnedSemaphorePermit, Problem> {
    let full =
        |_| Problem::new(ProblemKind::TooMany, format!("{LISTENERS} tabs and streams are open already. Close some."));
    app.listeners.clone().try_acquire_owned().map_err(full)
}

async fn serve_tab(app: &App, mut socket: WebSocket, mut feed: BoxStream<'static, Arc<Wire>>) {
    let mut watched = stream::pending().boxed();
    let mut pings = pin!(tokio::time::interval_at(tokio::time::Instant::now() + PING_EVERY, PING_EVERY));
    loop {
        let wire = tokio::select! {
            message = socket.recv() => {
                match message {
                    Some(Ok(Message::Text(text))) => {
                        let Ok(watch) = serde_json::from_str(&text) else { return };
                        let Some(frames) = follow(app, watch).await else { return };
                        watched = frames;
                    }
                    Some(Ok(_)) => {}
                    Some(Err(_)) | None => return,
                }
                continue;
            }
            Some(wire) = feed.next() => wire,
            Some(wire) = watched.next() => wire,
            _ = pings.tick() => Wire::new(&Frame::Ping),
        };
        if !matches!(tokio::time::timeout(STALLED_AFTER, socket.send(Message::text(&wire.json))).await, Ok(Ok(()))) {
            return;
        }
    }
}

/// `None` if the store failed, on which the tab should connect and ask again.
async fn follow(app: &App, Watch { session_id, after }: Watch) -> Option<BoxStream<'static, Arc<Wire>>> {
    let Some(id) = session_id else { return Some(stream::pending().boxed()) };
    match app.sessions.get(&id).await {
        Ok(session) => Some(session.watch(after, Backlog::Latest).fuse().boxed()),
        Err(problem) if problem.kind == ProblemKind::NotFound => {
            Some(stream::iter([Wire::new(&Frame::Gone { id })]).boxed())
        }
        Err(_) => None,
    }
}
