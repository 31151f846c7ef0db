//! `ambit` with no subcommand: the server, from its arguments to its shutdown.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::{TcpListener, TcpSocket};

use super::args::ServeArgs;
use super::token;
use crate::app::{App, Settings};
use crate::http::{self, Door};
use crate::policy::Ceiling;
use crate::store::Store;

/// How long runs and requests get to end before the process does.
const GRACE: Duration = Duration::from_secs(5);

pub async fn run(args: ServeArgs) -> anyhow::Result<()> {
    let (config_file, data_dir) = (args.places.config_file()?, args.places.data_dir()?);
    let config = config_file.load()?;
    let ceiling = Ceiling::new(args.max_preset, &args.root)?;
    let default_cwd = start_folder(args.folder, &ceiling)?;
    let store = Store::open(&data_dir)?;
    let token = token::load(&data_dir)?;
    allow_many_connections();
    let listener = listen(&args.hostname, args.port).await?;
    let address = listener.local_addr()?;
    let stop_asked = stop_signal()?;

    let link = link(address, &token);
    let door = Door::new(token, address.ip(), &args.hostname, &config.allowed_hosts)?;
    let settings = Settings {
        config_file,
        config: &config,
        data_dir: &data_dir.canonicalize()?,
        ceiling,
        default_cwd,
        port: address.port(),
    };
    let app = Arc::new(App::new(settings, store)?);
    let server = tokio::spawn(http::serve(listener, app.clone(), door));
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tokio::spawn(super::memory::keep_returning());
    println!("Ambit is ready. Open this link, and keep it to yourself:\n\n    {link}\n");
    if !address.ip().is_loopback() {
        tracing::warn!("listening beyond this machine, over plain http: use a network that you trust, or a TLS proxy");
    }
    if !args.no_open
        && let Err(error) = open::that_detached(&link)
    {
        tracing::warn!(%error, "no browser could be opened");
    }
    if let Err(problem) = app.sessions.recover().await {
        tracing::error!(%problem, "what the last process left unfinished could not be settled");
    }

    stop_asked.await;
    tracing::info!("shutting down");
    let closed = async { tokio::join!(app.close(), server).1 };
    if tokio::time::timeout(GRACE, closed).await.is_err() {
        tracing::warn!("some work did not end in time, and is cut off");
    }
    Ok(())
}

/// FOLDER, else the working directory, else, if that lies outside the roots, the first root.
fn start_folder(folder: Option<PathBuf>, ceiling: &Ceiling) -> anyhow::Result<PathBuf> {
    let path =
        std::path::absolute(folder.as_deref().unwrap_or(".".as_ref())).context("the working directory is gone")?;
    match (ceiling.folder(&path.to_string_lossy()), ceiling.roots().first()) {
        (Err(_), Some(root)) if folder.is_none() => Ok(root.clone()),
        (found, _) => Ok(found?),
    }
}

async fn listen(hostname: &str, port: u16) -> anyhow::Result<TcpListener> {
    let bind = async {
        let addresses = tokio::net::lookup_host((hostname.trim_matches(['[', ']']), port)).await?;
        let address = addresses.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows the same option would let another program take the port over.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    bind.await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("port {port} is already in use. Stop what is using it, or choose another with --port")
        }
        _ => anyhow!("cannot listen on {hostname}, port {port}: {error}. Check --hostname and --port"),
    })
}

fn link(mut address: SocketAddr, token: &str) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { [127, 0, 0, 1].into() } else { std::net::Ipv6Addr::LOCALHOST.into() });
    }
    format!("http://{address}/#token={}", url::form_urlencoded::byte_serialize(token.as_bytes()).collect::<String>())
}

/// Each running session holds a connection to its model, and the usual soft limit is 1,024 files or fewer.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.unwrap_or(u64::MAX).min(10_240);
        if limit.current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
        }
    }
}

/// Listens from the moment that it is called.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
