//! `quire inspect`'s report, laid out by headless Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::pdf_builder::{Page, pdf};
use crate::support::{quire_with, root};

/// Measures the laid-out report, and leaves the result where `--dump-dom` shows it.
const PROBE: &str = r#"<script>onload = () => {
  const all = selector => [...document.querySelectorAll(selector)], box = node => node.getBoundingClientRect();
  const within = (inner, outer) => inner.width > 0 && inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
  document.documentElement.textContent = 'PROBE' + encodeURIComponent(JSON.stringify({
    pictures: all('figure img').filter(picture => picture.naturalWidth > 500).length,
    boxesOnPictures: all('rect').every(rect => within(box(rect), box(rect.closest('figure').firstChild))),
    textBesidePictures: all('figure').every(figure => box(figure.nextSibling).left >= box(figure).right),
    linksResolve: all('a[href]').every(link => document.querySelector(link.getAttribute('href'))),
    warningsOnTop: all('.warnings').every(list => box(list).bottom <= box(all('.page')[0]).top),
    labels: all('li > b').map(label => label.textContent),
    cellBoxes: all('rect.cell').length, cells: all('th, td:not(.cuts)').length,
    starts: all('mark:not(.end)').length, ends: all('mark.end').length,
    warnings: all('.warnings li').length, scripts: all('script').length, words: document.body.innerText,
  })).replaceAll('%', '=') + 'PROBE';
}</script>"#;

fn probe(document: &[u8]) -> Value {
    let run = quire_with(&["inspect", "-", "--chunk-max-tokens", "64"], document);
    assert_eq!(run.code, Some(0), "{}", run.err);
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("report.html");
    // Without its policy, so that the probe runs, and so would any script that a document slipped in.
    std::fs::write(&file, run.out.replacen("Content-Security-Policy", "none", 1) + PROBE).unwrap();
    let browser = Command::new("chromium")
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--window-size=1400,1000",
            "--dump-dom",
        ])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", scratch.path().join("profile").display()))
        .arg(&file)
        .output()
        .expect("chromium is installed");
    let dom = String::from_utf8(browser.stdout).unwrap();
    let mut parts = dom.split("PROBE").nth(1).expect("the probe ran").split('=');
    let mut json = parts.next().unwrap().as_bytes().to_vec();
    parts.for_each(|part| {
        json.extend(hex::decode(&part[..2]).unwrap().into_iter().chain(part[2..].bytes()))
    });
    serde_json::from_slice(&json).unwrap()
}

#[test]
fn pages_stand_beside_their_blocks_with_grids_and_chunk_marks() {
    let seen = probe(&std::fs::read(root().join("tests/samples/harbour-report.pdf")).unwrap());
    for check in ["boxesOnPictures", "textBesidePictures", "linksResolve"] {
        assert_eq!(seen[check], true, "{check}");
    }
    assert_eq!([&seen["pictures"], &seen["cellBoxes"], &seen["cells"]], [2, 16, 16]);
    assert_eq!(
        seen["labels"].as_array().unwrap()[..3],
        [
            json!("1. furniture, not in the text"),
            json!("2. heading, level 1"),
            json!("3. paragraph")
        ]
    );
    assert!(seen["starts"].as_u64().unwrap() > 5 && seen["starts"] == seen["ends"], "{seen}");
}

#[test]
fn warnings_come_first_and_a_documents_words_stay_text() {
    let hostile = "</title></div><script>alert`1`</script>";
    let seen = probe(&pdf(&[
        Page::default().text(70.0, 200.0, 'B', 20.0, hostile),
        Page::default().raw("100 100 300 300 re f"),
    ]));
    assert_eq!([&seen["warnings"], &seen["scripts"]], [1, 1]);
    assert_eq!([&seen["warningsOnTop"], &seen["linksResolve"]], [true, true]);
    assert!(seen["words"].as_str().unwrap().contains("alert"));
}
