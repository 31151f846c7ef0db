//! A session as one running tool call sees it.

use std::sync::Arc;

use ambit_shared::api::RunningCall;
use ambit_shared::event::{Approval, Effect, Scope};
use futures::executor::block_on;
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::stream::LiveCall;
use super::{Session, new_id};
use crate::agent::not_allowed;
use crate::host::{Digest, Journal, Supervisor};
use crate::policy::Failure;
use crate::problem::Problem;

pub struct CallSupervisor {
    session: Arc<Session>,
    id: String,
    tool: String,
    turn: u32,
    stop: CancellationToken,
    takes_images: bool,
}

impl CallSupervisor {
    pub fn begin(session: Arc<Session>, call: RunningCall, stop: CancellationToken, takes_images: bool) -> Arc<Self> {
        let (id, tool) = (call.id.clone(), call.name.clone());
        let turn = {
            let mut live = session.live.lock();
            live.stream.begin_call(call);
            live.record.progress.turn
        };
        Arc::new(Self { session, id, tool, turn, stop, takes_images })
    }

    fn with_call(&self, change: impl FnOnce(&mut LiveCall)) {
        self.session.live.lock().stream.call(&self.id).map(change);
    }
}

impl Supervisor for CallSupervisor {
    fn may_use(&self, tool: &str) -> bool {
        self.session.grant.holds(tool) && self.session.live.lock().permits(tool)
    }

    fn approve<'a>(&'a self, scope: Scope, subject: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move {
            let approval = Approval { id: new_id(), tool: self.tool.clone(), subject: subject.to_owned(), scope };
            let rule = self.session.ask(approval, &self.stop).await?;
            // The wait can be long, and a switch that moved during it binds this call too.
            if !self.may_use(&self.tool) {
                return Err(not_allowed(&self.tool));
            }
            self.allowed_by(&rule);
            Ok(())
        })
    }

    fn allowed_by(&self, rule: &str) {
        self.with_call(|call| call.rule = Some(rule.to_owned()));
    }

    fn record(&self, effect: Effect) {
        self.with_call(|call| call.effects.push(effect));
    }

    fn progress(&self, text: &str) {
        self.with_call(|call| call.show(text));
        self.session.live.lock().wake_listeners();
    }

    fn cancel(&self) -> &CancellationToken {
        &self.stop
    }

    fn model_takes_images(&self) -> bool {
        self.takes_images
    }
}

impl Journal for CallSupervisor {
    fn seen(&self, path: &str) -> Result<Option<Digest>, Failure> {
        Ok(wait(self.session.store().seen(self.session.key, path.to_owned()))?.map(Digest::from))
    }

    fn note_read(&self, path: &str, content: Digest) -> Result<(), Failure> {
        wait(self.session.store().note_seen(self.session.key, self.turn, path.to_owned(), content.into()))
    }

    fn keep(&self, path: &str, before: Option<&[u8]>) -> Result<(), Failure> {
        wait(self.session.store().keep(self.session.key, self.turn, path.to_owned(), before.map(<[u8]>::to_vec)))
    }

    fn note_written(&self, path: &str, after: &[u8]) -> Result<(), Failure> {
        wait(self.session.store().note_written(self.session.key, self.turn, path.to_owned(), after.to_vec()))?;
        self.note_read(path, blake3::hash(after))
    }
}

fn wait<T>(stored: impl Future<Output = Result<T, Problem>>) -> Result<T, Failure> {
    block_on(stored).map_err(|problem| Failure::Failed(problem.message))
}
