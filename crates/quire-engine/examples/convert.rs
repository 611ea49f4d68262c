use quire_engine::{Configuration, Control, Engine, Options, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    quire_engine::serve_if_worker();
    let engine = Engine::start(Configuration::for_this_program()?);
    let source = Source::from_file("tests/samples/harbour-report.pdf")?;
    let conversion = engine.run(&source, &Options::default(), &Control::default())?;
    print!("{}", conversion.text());
    Ok(())
}
