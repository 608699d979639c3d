//! A flag for each of the lab's [`KEYS`].

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use sindex_lab::{KEYS, Key, Registry, Settings};

/// The settings that describe the data.
pub(crate) type ProblemFlags = SettingFlags<false>;
/// Those, and the settings of the training.
pub(crate) type TrainingFlags = SettingFlags<true>;

pub(crate) struct SettingFlags<const TRAINS: bool>(Settings);

impl<const TRAINS: bool> SettingFlags<TRAINS> {
    /// The settings that were given, with their names to be looked up in `registry`.
    pub(crate) fn into_settings(self, registry: &Registry) -> Settings {
        self.0.with_registry(registry)
    }

    fn keys() -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(|key| TRAINS || key.describes_problem)
    }
}

fn flag(key: &Key) -> Arg {
    let heading = if key.describes_problem { "Problem" } else { "Training" };
    Arg::new(key.name)
        .long(key.name.replace('_', "-"))
        .value_name(key.value)
        .help(key.help)
        .help_heading(heading)
        // A negative value then gets the lab's message, and not a usage error.
        .allow_hyphen_values(true)
}

impl<const TRAINS: bool> Args for SettingFlags<TRAINS> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::keys().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const TRAINS: bool> FromArgMatches for SettingFlags<TRAINS> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let usage_error = |error| clap::Error::raw(ErrorKind::InvalidValue, error);

        let mut settings = Settings::new();
        for key in Self::keys() {
            if let Some(value) = matches.get_one::<String>(key.name) {
                settings = settings.with(key.name, value).map_err(usage_error)?;
            }
        }
        Ok(Self(settings))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
