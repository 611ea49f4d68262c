//! A flag and a variable for each option that the engine declares.

use std::collections::BTreeMap;

use anyhow::anyhow;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgMatches, Command};
use quire_engine::{Declaration, Options, Step};

/// The options that were given, as text by their names.
#[derive(Clone, Debug, Default)]
pub struct DocumentOptions(pub BTreeMap<String, String>);

impl DocumentOptions {
    /// The defaults, with each option that was given.
    pub fn options(&self) -> anyhow::Result<Options> {
        let mut options = Options::default();
        for Declaration { name, set, .. } in Options::DECLARATIONS {
            if let Some(text) = self.0.get(*name) {
                set(&mut options, text).map_err(|why| anyhow!("--{name}: {why}"))?;
            }
        }
        Ok(options)
    }
}

/// Clap takes only a name that lives as long as the program.
fn variable(option: &Declaration) -> &'static str {
    format!("QUIRE_{}", option.name.to_uppercase().replace('-', "_")).leak()
}

fn flag(option: &Declaration) -> Arg {
    let mut help = option.help.trim().to_owned();
    let default = (option.show)(&Options::default());
    if !default.is_empty() {
        help = format!("{help} [default: {default}]");
    }
    let heading = match option.step {
        Step::Pictures | Step::Layout => "OCR and models",
        _ => "Reading and chunking",
    };
    let flag = Arg::new(option.name)
        .long(option.name)
        .env(variable(option))
        .value_name(option.placeholder);
    let flag = flag.help(help).help_heading(heading);
    if option.choices.is_empty() {
        let set = option.set;
        return flag.value_parser(move |text: &str| {
            set(&mut Options::default(), text).map(|()| text.to_owned())
        });
    }
    let choices = option.choices.iter().map(|one| PossibleValue::new(one.word).help(one.help));
    flag.value_parser(PossibleValuesParser::new(choices)).ignore_case(true)
}

impl clap::Args for DocumentOptions {
    fn augment_args(command: Command) -> Command {
        command.args(Options::DECLARATIONS.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DocumentOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Self::default();
        given.update_from_arg_matches(matches)?;
        Ok(given)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for Declaration { name, .. } in Options::DECLARATIONS {
            if let Some(text) = matches.get_one::<String>(name) {
                self.0.insert((*name).to_owned(), text.clone());
            }
        }
        Ok(())
    }
}
