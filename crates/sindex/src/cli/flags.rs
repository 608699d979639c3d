//! Flags that several commands share.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use sindex_lab::{KEYS, Key, Scale, Settings};

/// A flag for each setting; without `TRAINING`, only for those that describe the data.
#[derive(Default)]
pub(super) struct SettingFlags<const TRAINING: bool>(pub(super) Settings);

impl<const TRAINING: bool> SettingFlags<TRAINING> {
    fn keys() -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(|key| TRAINING || key.describes_problem)
    }
}

impl<const TRAINING: bool> Args for SettingFlags<TRAINING> {
    fn augment_args(command: Command) -> Command {
        // Values may start with a minus, so that a negative one gets this program's message and not a usage error.
        command.args(Self::keys().map(|key| {
            let flag = Arg::new(key.name)
                .long(key.name.replace('_', "-"))
                .value_name(key.value)
                .help(key.help);
            flag.allow_hyphen_values(true)
                .help_heading(if key.describes_problem { "Problem" } else { "Training" })
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const TRAINING: bool> FromArgMatches for SettingFlags<TRAINING> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Self::keys().filter_map(|key| Some((key.name, matches.get_one::<String>(key.name)?)));
        let settings = given.try_fold(Settings::new(), |settings, (key, value)| settings.with(key, value));
        settings
            .map(Self)
            .map_err(|error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

#[derive(Args)]
pub(super) struct ScaleFlags {
    /// Smaller dimensions and fewer trials, for a first look
    #[arg(long, conflicts_with = "full")]
    quick: bool,
    /// Larger dimensions and more trials
    #[arg(long)]
    full: bool,
}

impl ScaleFlags {
    /// The flags again, for a script.
    pub(super) fn words(&self) -> Vec<String> {
        Vec::from_iter((self.quick || self.full).then(|| format!("--{}", self.scale().name())))
    }

    pub(super) fn scale(&self) -> Scale {
        match (self.quick, self.full) {
            (true, _) => Scale::Quick,
            (_, true) => Scale::Full,
            _ => Scale::Standard,
        }
    }
}
