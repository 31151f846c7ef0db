//! Names the rules that a command has probably met, so that the model does not hunt for a fault. The exit code is no
//! guide, since `| tail` hides it.

use std::collections::BTreeSet;

use ambit_shared::event::Access;

use super::plan::Rights;
use super::sweep::listed;
use crate::host::shell::Job;

/// As the C library, Node, git, curl, Go and cargo word them. Case matters: `ModuleNotFoundError` is not `ENOTFOUND`.
const READ_ONLY: &[&str] = &["ead-only file system", "resource busy", "could not write index"];
const OFFLINE: &[&str] = &[
    "etwork is unreachable",
    "ould not resolve host",
    "failure in name resolution",
    "getaddrinfo EAI_AGAIN",
    "getaddrinfo ENOTFOUND",
    "dial tcp: lookup",
    "offline mode (--offline)",
    "offline mode (via `--offline`)",
    "--offline was specified",
];
const NO_SOCKET: &[&str] =
    &["listen EPERM", "connect EPERM", "socket: operation not permitted", "_socket.socket.__init__", "docker.sock"];

/// `hidden` holds the names of the secret files in the sandbox.
pub fn hints(job: &Job, rights: Rights, hidden: &BTreeSet<String>, output: &str) -> Vec<String> {
    let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let folder = match rights {
        Rights::None => Some("The sandbox shows the folder as empty, since readFile is off or the folder is secret."),
        _ if !says(READ_ONLY) => None,
        Rights::Read => {
            Some("The sandbox keeps the folder read-only, since no write tool is on or the folder is protected.")
        }
        Rights::Write => Some(
            "The sandbox keeps protected paths, secret files and all that is outside the folder read-only. \
             Changing them takes `access: \"host\"`.",
        ),
    };
    let network = (job.access == Access::Sandboxed && says(OFFLINE))
        .then_some("The sandbox has no network. Reaching it takes `access: \"network\"`.");
    let socket = says(NO_SOCKET).then_some("The sandbox has no Unix sockets. Using one takes `access: \"host\"`.");
    let words = [&job.command, output].into_iter().flat_map(|text| text.split(|c| !is_in_name(c)));
    let named: BTreeSet<_> = words.filter_map(|word| hidden.get(word)).cloned().collect();
    let secrets = listed(&Vec::from_iter(named)).map(|names| {
        format!("Secret files only look empty here, and so changed to git. On disk they are intact: {names}.")
    });
    [folder, network, socket].into_iter().flatten().map(str::to_owned).chain(secrets).collect()
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_named_only_for_the_errors_that_it_causes() {
        let job = Job { command: "make".to_owned(), access: Access::Sandboxed, limit: Default::default() };
        for (output, expected) in [
            ("ModuleNotFoundError: No module named 'x'", None),
            ("[ERROR] Could not resolve \"./missing\"", None),
            ("process.env.HOME .env.example", None),
            ("npm error request failed, reason: getaddrinfo EAI_AGAIN example.org", Some("no network")),
            ("EBUSY: resource busy or locked, rmdir 'a'", Some("read-only")),
            ("Error: listen EPERM: operation not permitted /tmp/tsx-0/2.pipe", Some("Unix sockets")),
            (" M app/.env\n", Some("intact: .env.")),
        ] {
            let hints = hints(&job, Rights::Write, &[".env".to_owned()].into(), output);
            assert_eq!(hints.len(), expected.iter().len(), "{output}: {hints:?}");
            assert!(expected.is_none_or(|words| hints[0].contains(words)), "{output}: {hints:?}");
        }
    }
}
