//! A flag for each of the [`Keywords`] of a group.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use sindex_data::ReadOptions;
use sindex_lab::{GainStudy, KEYS, Key};

use crate::commands::group::{OfGain, OfPicture, OfProblem, OfReading, OfTheory, OfTraining};
use crate::commands::{Keywords, Remedy};

/// The flags that mean `true` when they stand alone.
const SWITCHES: [&str; 3] = ["header", "drop_missing", "complex"];
/// The flags that may be given again: for another file, or for more columns or observables.
const REPEATABLE: [&str; 5] = ["encoding", "skip", "header", "columns", "observe"];
/// Settings of a problem that have little to do with drawing one trial. `sample` accepts them, but does not list them.
const UNLISTED: [&str; 6] = ["data", "labels", "target", "design", "memory", "trials"];

/// A name, a word for its value, and its help.
type Described = (&'static str, &'static str, &'static str);

const OF_PICTURE: &[Described] = &[
    ("title", "TEXT", "The title; an empty one leaves it out"),
    ("xlabel", "TEXT", "The label of the horizontal axis"),
    ("ylabel", "TEXT", "The label of the vertical axis"),
    (
        "size",
        "WxH",
        "Width and height in inches, as 3.4x2.6 for a journal's column",
    ),
    (
        "font_size",
        "POINTS",
        "The size of the text [default: 8 with --size, else 11]",
    ),
    (
        "xlim",
        "LOW,HIGH",
        "The ends of the horizontal axis; either may be left empty",
    ),
    ("ylim", "LOW,HIGH", "The ends of the vertical axis"),
    ("xscale", "SCALE", "linear or log"),
    ("yscale", "SCALE", "linear or log"),
];

const OF_THEORY: &[Described] = &[
    (
        "link",
        "LINK",
        "The link, or for threshold, optimal-spectral and saad-solla a teacher in z1, z2, … [default: hard:8; for optimal-spectral \
         and amp, quadratic; for saad-solla, a committee of two]",
    ),
    (
        "student",
        "STUDENT",
        "The student's link, for population, descent and saad-solla [default: the teacher's, else erf(z/sqrt(2))]",
    ),
    ("noise", "NOISE", "The standard deviation of the label noise"),
    ("z", "Z", "The link's argument"),
    ("delta", "DELTA", "Samples per dimension"),
    ("eigenvalue", "EIGENVALUE", "Where the density is wanted"),
    ("norm", "NORM", "‖θ‖"),
    ("angle", "ANGLE", "The angle between θ and θ*, in radians"),
    ("d", "D", "Dimension"),
    ("eta", "ETA", "Step size"),
    ("steps", "STEPS", "Steps of population descent"),
    ("init_radius", "INIT_RADIUS", "Norm of the start"),
    (
        "width",
        "WIDTH",
        "The student's neurons [default: as many as the teacher has indices]",
    ),
    (
        "readout",
        "READOUT",
        "Their output weights: one number, or alternating [default: 1]",
    ),
    ("eta_readout", "ETA_READOUT", "The readout's step, times d"),
    (
        "overlap",
        "OVERLAP",
        "The cosine of each neuron with its direction, at the start",
    ),
    ("time", "TIME", "Samples per dimension, along one pass"),
    (
        "density",
        "RHO",
        "For amp: the share of θ*'s entries that are not 0 [default: 1]",
    ),
    ("complex", "BOOL", "For amp: X and θ* are complex"),
];

trait Flags {
    fn flags() -> Vec<Arg>;
}

impl Flags for OfTraining {
    fn flags() -> Vec<Arg> {
        KEYS.iter().map(flag_of_setting).collect()
    }
}

impl Flags for OfProblem {
    fn flags() -> Vec<Arg> {
        let listed_if_drawn =
            |key: &Key| flag_of_setting(key).hide(UNLISTED.contains(&key.name) || is_about_reading(key));
        KEYS.iter()
            .filter(|key| key.describes_problem)
            .map(listed_if_drawn)
            .collect()
    }
}

impl Flags for OfReading {
    fn flags() -> Vec<Arg> {
        KEYS.iter()
            .filter(|key| is_about_reading(key))
            .map(flag_of_setting)
            .collect()
    }
}

impl Flags for OfGain {
    fn flags() -> Vec<Arg> {
        let keys = KEYS.iter().filter(|key| GainStudy::KEYS.contains(&key.name));
        keys.map(|key| flag_of_setting(key).help(help_of_gain(key))).collect()
    }
}

impl Flags for OfTheory {
    fn flags() -> Vec<Arg> {
        OF_THEORY
            .iter()
            .map(|&(name, value, help)| flag(name, value).help(help))
            .collect()
    }
}

impl Flags for OfPicture {
    fn flags() -> Vec<Arg> {
        let of_picture = |&(name, value, help): &Described| flag(name, value).help(help).help_heading("Picture");
        OF_PICTURE.iter().map(of_picture).collect()
    }
}

fn help_of_gain(key: &Key) -> String {
    let own = match key.name {
        "link" => "An even link: quadratic, hard:M, smooth:M, abs, or a formula in z [default: hard:8]",
        "delta" => "Samples per dimension: a list, with ranges first:last:step [default: 10]",
        "trials" => "Independent repeats, which give the errors [default: 8]",
        "memory" => "The most memory to take [default: 8]",
        "precision" => "f64 or f32 [default: f32, or f64 where rounding would end the curve]",
        "loss" => "correlation, squared or amplitude [default: correlation]",
        "rule" => "The step rule: descent, or a registered one that steps along the gradient [default: descent]",
        "geometry" => "sphere or euclidean [default: sphere]",
        "init_radius" => "Norm of the start [default: 1]",
        "eta" => "Step size, in delta and M [default: 0.1, with squared 0.1/M^2, with amplitude 0.5]",
        "steps" => "Steps to follow [default: 128]",
        _ => return key.help(),
    };
    own.into()
}

fn is_about_reading(key: &Key) -> bool {
    ReadOptions::KEYS.contains(&key.name)
}

fn flag_of_setting(key: &Key) -> Arg {
    let heading = match key.describes_problem {
        _ if is_about_reading(key) => "Reading files",
        true => "Problem",
        false => "Training",
    };
    flag(key.name, key.value).help(key.help()).help_heading(heading)
}

fn flag(name: &'static str, value: &'static str) -> Arg {
    let mut flag = Arg::new(name).long(name.replace('_', "-")).value_name(value);
    if REPEATABLE.contains(&name) {
        flag = flag.action(ArgAction::Append);
    }
    if SWITCHES.contains(&name) {
        return flag.num_args(0..=1).require_equals(true).default_missing_value("true");
    }
    // A negative value then gets the library's message, and not a usage error.
    flag.allow_hyphen_values(true)
}

/// A remedy as it is typed after the command.
pub(super) fn as_flag(remedy: Remedy) -> String {
    let flag = format!("--{}", remedy.key.replace('_', "-"));
    match (remedy.key, remedy.value) {
        (Remedy::SHOW, Some("trials")) => "--json lists all".into(),
        (Remedy::SHOW, Some("picture")) => "--out writes the picture, and --json prints it".into(),
        (Remedy::SHOW, Some("predictions")) => "--json and --out give the predictions".into(),
        (Remedy::SHOW, _) => "--json and --out give all".into(),
        (key, Some("true")) if SWITCHES.contains(&key) => flag,
        (key, Some(value)) if SWITCHES.contains(&key) => format!("{flag}={value}"),
        (_, Some(value)) => format!("{flag} {value}"),
        (_, None) => flag,
    }
}

impl<Group: Flags> Args for Keywords<Group> {
    fn augment_args(command: Command) -> Command {
        command.args(Group::flags())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<Group: Flags> FromArgMatches for Keywords<Group> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag: Arg| {
            let values = matches.get_many::<String>(flag.get_id().as_str())?;
            Some((flag.get_id().clone(), Vec::from_iter(values.cloned()).join(",")))
        };
        Ok(Self::new(Group::flags().into_iter().filter_map(given)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
