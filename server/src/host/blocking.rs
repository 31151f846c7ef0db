//! Blocking work, kept off the async threads and ended by Stop.

use std::io::{self, Read};

use tokio_util::sync::CancellationToken;

use crate::policy::Failure;

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let result = tokio::task::spawn_blocking(work).await;
    result.unwrap_or_else(|error| Err(Failure::Failed(format!("Ambit failed unexpectedly: {error}"))))
}

pub fn stopped() -> Failure {
    Failure::Failed("Stopped before it finished.".to_owned())
}

pub fn check_not_stopped(cancel: &CancellationToken) -> Result<(), Failure> {
    if cancel.is_cancelled() { Err(stopped()) } else { Ok(()) }
}

/// A reader that fails once the token fires, so that Stop does not wait for the end of a huge file.
pub struct Stoppable<'a, R>(pub R, pub &'a CancellationToken);

impl<R: Read> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_not_stopped(self.1).map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}
