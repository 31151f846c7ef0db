//! Ends a run that is going nowhere.

use std::collections::{HashSet, VecDeque};

use super::Abort;

/// Steps in a row that only repeat earlier failures.
const REPEATED_FAILURES: u32 = 4;
/// Steps in a row in which every call fails, however they differ.
const FAILURES: u32 = 30;
/// Steps in a row that are the same as a recent one, results included. Waiting for a job to end is a few of these.
const REPEATS: u32 = 25;
/// The longest cycle that is noticed, such as an edit that fails, a read, and the same edit again.
const RECENT_STEPS: usize = 8;
const STEPS: u32 = 2000;

/// A tool call that has ended.
pub struct Attempt {
    pub tool: String,
    /// Of the call and its result.
    pub fingerprint: u64,
    pub failed: bool,
}

#[derive(Default)]
pub struct LoopGuard {
    steps: u32,
    failures: u32,
    repeated_failures: u32,
    repeats: u32,
    failed_before: HashSet<u64>,
    recent_steps: VecDeque<u64>,
}

impl LoopGuard {
    /// Takes the calls of one reply.
    pub fn check(&mut self, step: &[Attempt]) -> Result<(), Abort> {
        let streak = |count: &mut u32, goes_on: bool| *count = if goes_on { *count + 1 } else { 0 };
        let fingerprint = step.iter().fold(0, |sum: u64, attempt| sum.wrapping_add(attempt.fingerprint));
        self.steps += 1;
        streak(&mut self.failures, step.iter().all(|attempt| attempt.failed));
        streak(
            &mut self.repeated_failures,
            step.iter().all(|attempt| self.failed_before.contains(&attempt.fingerprint)),
        );
        streak(&mut self.repeats, self.recent_steps.contains(&fingerprint));
        self.failed_before.extend(step.iter().filter(|attempt| attempt.failed).map(|attempt| attempt.fingerprint));
        self.recent_steps.push_front(fingerprint);
        self.recent_steps.truncate(RECENT_STEPS);

        let tool = step.first().map_or("", |attempt| &attempt.tool);
        let why = if self.repeated_failures >= REPEATED_FAILURES {
            format!("the model is in a loop, repeating the same failing {tool} call")
        } else if self.failures >= FAILURES {
            format!("the model's last {FAILURES} steps all failed")
        } else if self.repeats >= REPEATS {
            format!("the model is in a loop, repeating the same {tool} call with the same result")
        } else if self.steps >= STEPS {
            format!("it has taken {STEPS} steps")
        } else {
            return Ok(());
        };
        Err(Abort::Failed(format!(
            "The run was stopped because {why}. Tell it what to do differently, or let it go on."
        )))
    }
}
