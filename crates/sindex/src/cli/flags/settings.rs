//! A flag for each of the lab's [`KEYS`].

use std::marker::PhantomData;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use sindex_lab::{GainStudy, KEYS, Key, LabError, ReadOptions, Registry, Settings};

/// The flags that mean `true` when they stand alone.
const SWITCHES: [&str; 2] = ["header", "drop_missing"];
/// The flags that may be given again: for another file, or for more columns.
const REPEATABLE: [&str; 4] = ["encoding", "skip", "header", "columns"];

/// The settings that say how files are read.
pub(crate) type ReadingFlags = SettingFlags<Reading>;
/// Those, and the others that describe the data.
pub(crate) type ProblemFlags = SettingFlags<Problem>;
/// Those, and the settings of the training.
pub(crate) type TrainingFlags = SettingFlags<Training>;
/// The settings of a gain.
pub(crate) type GainFlags = SettingFlags<OfGain>;

/// Some of the keys.
pub(crate) trait KeyGroup {
    fn holds(key: &Key) -> bool;

    fn help(key: &Key) -> &'static str {
        key.help
    }
}

pub(crate) struct Reading;
pub(crate) struct Problem;
pub(crate) struct Training;
pub(crate) struct OfGain;

impl KeyGroup for Reading {
    fn holds(key: &Key) -> bool {
        ReadOptions::KEYS.contains(&key.name)
    }
}

impl KeyGroup for Problem {
    fn holds(key: &Key) -> bool {
        key.describes_problem
    }
}

impl KeyGroup for Training {
    fn holds(_: &Key) -> bool {
        true
    }
}

impl KeyGroup for OfGain {
    fn holds(key: &Key) -> bool {
        GainStudy::KEYS.contains(&key.name)
    }

    fn help(key: &Key) -> &'static str {
        match key.name {
            "link" => "An even link: quadratic, hard:M, smooth:M, abs, or a formula in z [default: hard:8]",
            "delta" => "Samples per dimension: a list, with ranges first:last:step [default: 10]",
            "trials" => "Independent repeats, which give the errors [default: 8]",
            "memory" => "The most memory to take [default: 8]",
            "precision" => "f64 or f32 [default: f32, or f64 where rounding would end the curve]",
            "loss" => "correlation, squared or amplitude [default: correlation]",
            "rule" => "The step rule: descent, or a registered one that steps along the gradient [default: descent]",
            "geometry" => "Only sphere [default: sphere]",
            "eta" => "Step size, in delta and M [default: 0.1, with squared 0.1/M^2, with amplitude 0.5]",
            "steps" => "Steps to follow [default: 128]",
            _ => key.help,
        }
    }
}

pub(crate) struct SettingFlags<Group>(Settings, PhantomData<Group>);

impl<Group: KeyGroup> SettingFlags<Group> {
    /// The settings that were given, with their names to be looked up in `registry`.
    pub(crate) fn into_settings(self, registry: &Registry) -> Settings {
        self.0.with_registry(registry)
    }

    fn keys() -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(|key| Group::holds(key))
    }
}

impl ReadingFlags {
    pub(crate) fn into_options(self) -> Result<ReadOptions, LabError> {
        self.0.read_options()
    }
}

fn flag<Group: KeyGroup>(key: &Key) -> Arg {
    let mut flag = Arg::new(key.name)
        .long(key.name.replace('_', "-"))
        .value_name(key.value)
        .help(Group::help(key))
        .help_heading(heading(key));

    if REPEATABLE.contains(&key.name) {
        flag = flag.action(ArgAction::Append);
    }
    if SWITCHES.contains(&key.name) {
        return flag.num_args(0..=1).require_equals(true).default_missing_value("true");
    }
    // A negative value then gets the lab's message, and not a usage error.
    flag.allow_hyphen_values(true)
}

fn heading(key: &Key) -> &'static str {
    if Reading::holds(key) {
        return "Reading files";
    }
    if key.describes_problem { "Problem" } else { "Training" }
}

impl<Group: KeyGroup> Args for SettingFlags<Group> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::keys().map(flag::<Group>))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<Group: KeyGroup> FromArgMatches for SettingFlags<Group> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let usage_error = |error| clap::Error::raw(ErrorKind::InvalidValue, error);

        let mut settings = Settings::new();
        for key in Self::keys() {
            if let Some(values) = matches.get_many::<String>(key.name) {
                let value = values.cloned().collect::<Vec<_>>().join(",");
                settings = settings.with(key.name, value).map_err(usage_error)?;
            }
        }
        Ok(Self(settings, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
