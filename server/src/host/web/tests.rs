//! What needs a public name, which a black-box test has no way to lead to its mock.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::host::{Digest, Journal};

/// Approves everything, and keeps what it was asked.
#[derive(Default)]
struct User {
    asked: Mutex<Vec<String>>,
    cancel: CancellationToken,
}

impl Journal for User {
    fn seen(&self, _: &str) -> Result<Option<Digest>, Failure> {
        unreachable!()
    }
    fn note_read(&self, _: &str, _: Digest) -> Result<(), Failure> {
        unreachable!()
    }
    fn keep(&self, _: &str, _: Option<&[u8]>) -> Result<(), Failure> {
        unreachable!()
    }
    fn note_written(&self, _: &str, _: &[u8]) -> Result<(), Failure> {
        unreachable!()
    }
}

impl Supervisor for User {
    fn approve<'a>(&'a self, _: Scope, subject: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        self.asked.lock().push(subject.to_owned());
        Box::pin(async { Ok(()) })
    }
    fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }
    fn may_use(&self, _: &str) -> bool {
        true
    }
    fn allowed_by(&self, _: &str) {}
    fn record(&self, _: Effect) {}
    fn progress(&self, _: &str) {}
    fn model_takes_images(&self) -> bool {
        false
    }
}

#[tokio::test]
async fn a_fetch_asks_once_for_each_host_on_its_way() {
    let mock = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = mock.local_addr().unwrap();
    let [a, b] = ["a", "b"].map(|name| format!("http://{name}.invalid:{}/", address.port()));
    let redirects = [format!("{a}next"), b.clone(), a.clone()].map(|to| format!("302 Found\r\nlocation: {to}"));
    std::thread::spawn(move || {
        for answer in redirects.into_iter().chain(["200 OK".to_owned()]) {
            let mut stream = mock.accept().unwrap().0;
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 {answer}\r\nconnection: close\r\n\r\n").unwrap();
        }
    });
    let (web, user) = (Web::new(&FetchConfig::default(), 1).unwrap(), User::default());
    let client = builder().resolve("a.invalid", address).resolve("b.invalid", address).build().unwrap();
    web.0.public.set(Ok(client)).unwrap();
    assert_eq!(web.get(&a, &user).await.unwrap().status, StatusCode::OK);
    assert_eq!(*user.asked.lock(), [a, b]);
}

/// S5. `localhost` stands for any name with a private answer, so it is sent past the check of the URL's text.
#[tokio::test]
async fn a_name_that_resolves_to_a_private_address_is_refused() {
    let mock = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://localhost:{}/", mock.local_addr().unwrap().port()).parse().unwrap();
    let web = Web::new(&FetchConfig::default(), 1).unwrap();
    let sent = web.send(&url, Clearance { listed: false, may_be_private: false }, Instant::now() + FETCH_TIME).await;
    assert_eq!(sent.err(), Some(not_public(&url)));
    mock.set_nonblocking(true).unwrap();
    assert!(mock.accept().is_err());
}
