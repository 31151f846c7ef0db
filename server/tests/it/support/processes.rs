//! A process that a test can look for from outside any sandbox.

use super::until;

/// A sleeper that ignores TERM, under a name of its own.
pub struct Stubborn {
    pub name: String,
}

impl Stubborn {
    pub fn named() -> Self {
        Self { name: format!("stubborn-{}", uuid::Uuid::new_v4()) }
    }

    /// Starts it in the background, as a line of bash.
    pub fn command(&self) -> String {
        format!("(trap '' TERM; exec -a {} sleep 300) &", self.name)
    }

    pub async fn appears(&self) {
        until("the child to start", async || self.is_running().then_some(())).await;
    }

    pub async fn disappears(&self) {
        until("the child to be gone", async || (!self.is_running()).then_some(())).await;
    }

    fn is_running(&self) -> bool {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.any(|entry| {
            std::fs::read(entry.path().join("cmdline")).is_ok_and(|line| line.starts_with(self.name.as_bytes()))
        })
    }
}
