//! `quire doctor`: checks the pinned files, then has real workers use them.

use std::io::Write;
use std::process::ExitCode;

use quire_engine::{ChunkingMode, Engine, Ocr, Outputs, Source, TableModel};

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
    let folder = &args.engine.assets;
    let mut findings = Vec::new();
    for asset in assets::needed(&args.engine.vision) {
        let path = folder.path_of(asset);
        let state = match path.exists() {
            true if asset.is_in(&path) => Ok(path.display().to_string()),
            true => Err(format!("{} is not the pinned file; run `quire setup`", path.display())),
            false => Err(format!("{} is missing; run `quire setup`", path.display())),
        };
        findings.push((asset.name, state));
    }
    let settings = args.engine.unchecked_settings()?;
    let mut probes = vec![
        ("reading a PDF", ChunkingMode::Page, Ocr::Off, PROBE_PDF),
        ("chunking", ChunkingMode::Hybrid, Ocr::Off, PROBE_WORDS),
    ];
    if settings.reading.ocr != Ocr::Off {
        probes.push(("OCR", ChunkingMode::Page, Ocr::Force, PROBE_PDF));
        let missing = settings.reading.tools.missing_dictionaries(&settings.languages).join(" ");
        let advice = format!("quality is judged without them; install {missing}");
        findings.push((
            "dictionaries",
            if missing.is_empty() { Ok("found".into()) } else { Err(advice) },
        ));
    }
    for (name, mode, ocr, probe) in probes {
        let mut settings = settings.clone();
        (settings.wanted, settings.reading.ocr) = (mode.wanted(), ocr);
        if settings.reading.table_model == TableModel::Auto {
            settings.reading.table_model = TableModel::Always;
        }
        let state = match Engine::new(settings)
            .convert(&Source { bytes: probe.into(), ..Source::default() })
        {
            Ok(Outputs { warnings, .. }) if !warnings.is_empty() => Err(warnings[0].detail.clone()),
            Ok(outputs) if outputs.text.contains(PROBE_WORDS) => {
                Ok(format!("works ({})", outputs.pages[0].parser))
            }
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
