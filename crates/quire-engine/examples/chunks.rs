//! Prints a file's chunks: cargo run -p quire-engine --example chunks -- ~/.local/share/quire FILE

use std::path::Path;

use quire_engine::{ChunkingMode, Engine, Settings, Source, WorkerSettings, content_id};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (models, name) = match &arguments[..] {
        [role] if role == "worker" => return Ok(quire_engine::serve_as_worker()?),
        [models, name] => (Path::new(models), name.clone()),
        _ => return Err("give the folder that `quire setup` filled, and a file".into()),
    };
    let engine = Engine::new(Settings::new(
        ChunkingMode::Hybrid,
        models.join("pdfium-8149/libpdfium.so"),
        models.join("all-MiniLM-L6-v2/tokenizer.json"),
        WorkerSettings::new(std::env::current_exe()?, vec!["worker".into()]),
    ));

    let bytes = std::fs::read(&name)?;
    let source = Source { id: content_id(&bytes), name, bytes: bytes.into(), ..Source::default() };
    let outputs = engine.convert(&source)?;
    outputs.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    for chunk in &outputs.chunks {
        println!(
            "{} at {}, page {:?}\n{}\n",
            chunk.id, chunk.char_offset, chunk.page, chunk.embed_text
        );
    }
    Ok(())
}
