//! What is asked of a librarian that is slow, or that misses a request.

use serde_json::{Value, json};

use super::*;
use crate::bus::Sharing;
use crate::bus::memory::MemoryBus;

/// Fetches `content` from a librarian that answers in order, and gives the operations that it was asked for.
/// It takes `stream_seconds` to begin a stream, and never gets the first `lost_streams`.
async fn asked_for(
    content: &'static str,
    stream_seconds: u64,
    mut lost_streams: usize,
) -> Vec<String> {
    let bus = MemoryBus::default();
    let mut requests = bus.subscribe("ask", "librarian", Sharing::Broadcast).await.unwrap();
    let mut operations = Vec::new();
    let serve = async {
        while let Ok(mut delivery) = requests.receive().await {
            let message = delivery.messages.remove(0);
            let request: Value = serde_json::from_slice(&message.body).unwrap();
            let operation = request["operation"].as_str().unwrap();
            operations.push(operation.to_owned());
            if operation == "stream-document" {
                assert_eq!(request["chunk_size"], MOST_PART_BYTES);
                if content.is_empty() || lost_streams > 0 {
                    lost_streams = lost_streams.saturating_sub(1);
                    continue;
                }
                tokio::time::sleep(Duration::from_secs(stream_seconds)).await;
            }
            let reply =
                json!({"content": BASE64_STANDARD.encode(content), "total_bytes": content.len()});
            bus.push("answer", reply.to_string(), message.properties);
        }
    };
    let queues = LibrarianQueues { request: "ask".into(), response: "answer".into() };
    let settings = ClientSettings {
        subscription_prefix: String::new(),
        timeout: Duration::from_secs(120),
        limits: Limits::DEFAULT,
        wording: Wording::default(),
    };
    let client = LibrarianClient::new(Arc::new(bus.clone()), &queues, settings);
    tokio::select! {
        () = serve => unreachable!("nothing cuts the librarian off"),
        source = client.fetch("a") => assert_eq!(source.unwrap().bytes, content),
    }
    operations.retain(|operation| operation != "get-document-metadata");
    operations
}

#[tokio::test(start_paused = true)]
async fn a_busy_librarian_is_asked_for_one_stream() {
    assert_eq!(asked_for("words", 60, 0).await, ["stream-document"]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_stream_is_asked_for_again_and_not_the_whole_document() {
    assert_eq!(asked_for("words", 0, 1).await, ["stream-document"; 2]);
}

#[tokio::test(start_paused = true)]
async fn an_empty_document_is_asked_for_whole_once() {
    assert_eq!(
        asked_for("", 0, 0).await,
        ["stream-document", "stream-document", "get-document-content"]
    );
}
