//! `quire doctor`: checks the pinned files, then has real workers use them.

use std::io::Write;
use std::process::ExitCode;

use quire_engine::{ChunkingMode, Engine, Source};

use crate::assets;
use crate::options::EngineOptions;

const PROBE_WORDS: &str = "Quire reads";
/// One page with the words above. PDFium rebuilds the cross-reference table that it lacks.
const PROBE_PDF: &str = "%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 12 Tf 20 100 Td (Quire reads) Tj ET
endstream endobj
trailer <</Root 1 0 R>>";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.engine.assets.path();
    let mut findings = Vec::new();
    for asset in assets::ALL {
        let path = folder.join(asset.file);
        let state = match path.exists() {
            true if asset.is_installed(&folder) => Ok(path.display().to_string()),
            true => Err(format!("{} is not the pinned file; run `quire setup`", path.display())),
            false => Err(format!("{} is missing; run `quire setup`", path.display())),
        };
        findings.push((asset.name, state));
    }
    for (name, mode, probe) in [
        ("reading a PDF", ChunkingMode::Page, PROBE_PDF),
        ("chunking", ChunkingMode::Hybrid, PROBE_WORDS),
    ] {
        let mut settings = args.engine.settings()?;
        settings.wanted = mode.wanted();
        let state = match Engine::new(settings)
            .convert(&Source { bytes: probe.into(), ..Source::default() })
        {
            Ok(outputs) if outputs.text.contains(PROBE_WORDS) => Ok("works".to_owned()),
            Ok(outputs) => Err(format!("gave {:?} for {PROBE_WORDS:?}", outputs.text)),
            Err(failure) => Err(failure.message),
        };
        findings.push((name, state));
    }
    for (name, state) in &findings {
        let (Ok(detail) | Err(detail)) = state;
        writeln!(
            std::io::stdout(),
            "{:<6}{name}: {detail}",
            if state.is_ok() { "ok" } else { "FAULT" }
        )?;
    }
    Ok(if findings.iter().all(|(_, state)| state.is_ok()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
