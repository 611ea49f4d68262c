//! Which queues a flow reads and writes, and under what subscription names.

use std::fmt::{self, Write as _};

use quire_engine::ChunkingMode;

use crate::bus::{Bus, BusError};
use crate::wire::{self, FlowConfig};

/// Keeps failure records until somebody reads them: a queue with no subscription keeps nothing.
pub(crate) const REPLAY_SUBSCRIPTION: &str = "replay";
const NO_CHUNKS_TOPIC: &str = "hybrid mode needs a `chunks` topic, and no chunker reads our \
    `output`. Add \"chunks\": \"flow:tg:chunk-load:{workspace}:{id}\" to the decoder's topics \
    in the blueprint";

/// The queues of one flow.
#[derive(Clone, Debug, PartialEq)]
pub struct Routes {
    pub input: String,
    /// Where pages go in page mode, and chunks in hybrid mode.
    pub text: String,
    pub triples: String,
    pub failures: String,
    pub status: String,
}

impl Routes {
    pub fn check(&self, bus: &dyn Bus) -> Result<(), BusError> {
        [&self.input, &self.text, &self.triples, &self.failures, &self.status]
            .into_iter()
            .try_for_each(|queue| bus.check_queue(queue))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LibrarianQueues {
    pub request: String,
    pub response: String,
}

/// A flow in TrustGraph's config.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FlowName {
    pub workspace: String,
    pub flow: String,
}

impl FlowName {
    /// The Python decoder's names, so that its backlog is inherited and its work shared.
    pub fn subscription(&self, processor: &str, role: &str) -> String {
        format!("{processor}--{}--{}--{role}", self.workspace, self.flow)
    }
}

impl fmt::Display for FlowName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "flow {}/{}", self.workspace.escape_debug(), self.flow.escape_debug())
    }
}

pub(crate) fn standalone_subscription(processor: &str) -> String {
    format!("{processor}--input")
}

/// All that a TrustGraph flow's config decides. The flow restarts when this changes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wiring {
    pub routes: Routes,
    pub librarian: LibrarianQueues,
}

impl Wiring {
    /// Reads our config value, and the chunker's for the same flow. The error says what to fix.
    pub fn from_config(
        workspace: &str,
        ours: &str,
        chunkers: Option<&str>,
        mode: ChunkingMode,
    ) -> Result<Self, String> {
        let config: FlowConfig = wire::decode(ours.as_bytes())
            .map_err(|error| format!("its config cannot be read: {error}"))?;
        let topic = |role: &str| {
            let queue = config.topics.get(role).cloned();
            queue.ok_or_else(|| format!("its config has no `{role}` topic"))
        };
        let text = match mode {
            ChunkingMode::Page => topic("output")?,
            ChunkingMode::Hybrid => {
                let own = topic("chunks").ok();
                own.or_else(|| chunker_output(&config, chunkers?)).ok_or(NO_CHUNKS_TOPIC)?
            }
        };
        Ok(Self {
            routes: Routes {
                input: topic("input")?,
                text,
                triples: topic("triples")?,
                failures: failures_queue(workspace),
                status: workspace_queue("document-status", workspace),
            },
            librarian: LibrarianQueues {
                request: topic("librarian-request")?,
                response: topic("librarian-response")?,
            },
        })
    }

    pub fn check(&self, bus: &dyn Bus) -> Result<(), BusError> {
        self.routes.check(bus)?;
        bus.check_queue(&self.librarian.request)?;
        bus.check_queue(&self.librarian.response)
    }
}

/// Where the chunker would have put the chunks of our pages.
fn chunker_output(ours: &FlowConfig, chunkers: &str) -> Option<String> {
    let mut chunker: FlowConfig = wire::decode(chunkers.as_bytes()).ok()?;
    let reads_our_pages = chunker.topics.get("input")? == ours.topics.get("output")?;
    chunker.topics.remove("output").filter(|_| reads_our_pages)
}

/// Where the failure records of a TrustGraph workspace go.
pub fn failures_queue(workspace: &str) -> String {
    workspace_queue("document-failures", workspace)
}

/// A workspace's name is percent-encoded, so that it cannot change the shape of the queue id.
fn workspace_queue(name: &str, workspace: &str) -> String {
    let mut queue = format!("flow:tg:{name}:");
    for byte in workspace.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
            queue.push(byte.into());
        } else {
            write!(queue, "%{byte:02X}").expect("a String takes any text");
        }
    }
    queue
}

#[cfg(test)]
mod tests {
    use super::*;

    const STOCK: &str = r#""input": "in", "output": "pages", "triples": "triples",
        "librarian-request": "ask", "librarian-response": "answer""#;

    fn chunks_queue(topics: &str, chunker: Option<&str>) -> Result<String, String> {
        let ours = format!(r#"{{"topics": {{{topics}}}}}"#);
        Wiring::from_config("w", &ours, chunker, ChunkingMode::Hybrid).map(|it| it.routes.text)
    }

    #[test]
    fn chunks_go_to_our_own_topic_else_to_that_of_the_chunker_that_reads_our_pages() {
        let ours = r#"{"topics": {"input": "pages", "output": "theirs"}}"#;
        let unrelated = r#"{"topics": {"input": "other", "output": "theirs"}}"#;
        let own = format!(r#"{STOCK}, "chunks": "own""#);
        assert_eq!(chunks_queue(&own, Some(ours)).unwrap(), "own");
        assert_eq!(chunks_queue(STOCK, Some(ours)).unwrap(), "theirs");
        for chunker in [None, Some(unrelated), Some("not JSON")] {
            assert!(chunks_queue(STOCK, chunker).unwrap_err().contains("`chunks` topic"));
        }
    }

    #[test]
    fn a_workspace_name_stays_text() {
        assert_eq!(failures_queue("team-1"), "flow:tg:document-failures:team-1");
        assert_eq!(failures_queue("a://ł"), "flow:tg:document-failures:a%3A%2F%2F%C5%82");
    }
}
