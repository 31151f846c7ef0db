//! Sending a request until it is answered, has failed for good, or is stopped.

use std::time::Duration;

use ambit_shared::api::Retry;

use super::{Abort, Turn};
use crate::clock::unix_ms;
use crate::llm::{ErrorKind, ModelError};

const RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_secs(1);
/// A provider that asks for a longer wait fails the turn, so that the user can choose what to do.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub trait Attempt {
    type Answer;

    fn send(&mut self) -> impl Future<Output = Result<Self::Answer, ModelError>> + Send;
}

pub async fn unless_stopped<T>(turn: &impl Turn, work: impl Future<Output = T>) -> Result<T, Abort> {
    turn.stop().run_until_cancelled(work).await.ok_or(Abort::Stopped)
}

/// A reply whose text has begun to show is not started again: what the user has read is kept.
pub async fn with_retries<A: Attempt>(
    turn: &impl Turn,
    request: &mut A,
) -> Result<Result<A::Answer, ModelError>, Abort> {
    let mut attempt = 0;
    loop {
        let error = match unless_stopped(turn, request.send()).await? {
            Ok(answer) => return Ok(Ok(answer)),
            Err(error) => error,
        };
        let ErrorKind::Transient { retry_after } = error.kind else { return Ok(Err(error)) };
        let wait = retry_after.unwrap_or(FIRST_WAIT * (1 << attempt));
        attempt += 1;
        if attempt > RETRIES || wait > LONGEST_WAIT || turn.has_spoken() {
            return Ok(Err(error));
        }
        tracing::warn!(session = turn.session_id(), attempt, ?wait, "the model request failed and will be sent again");
        turn.retrying(Some(Retry { at: unix_ms() + wait.as_millis() as u64, attempt, cause: error.message })).await?;
        unless_stopped(turn, tokio::time::sleep(wait)).await?;
        turn.retrying(None).await?;
    }
}
