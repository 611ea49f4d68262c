//! Flags of `docling-decoder` that change nothing here. They are accepted, so that a deployment
//! needs no edit.

#[derive(clap::Args)]
#[command(next_help_heading = "Accepted for docling-decoder's sake, with no effect")]
pub struct InertOptions {
    #[arg(long, value_name = "URL")]
    pulsar_admin_url: Option<String>,
    #[arg(long, value_name = "SECONDS")]
    prompt_timeout: Option<String>,
}
