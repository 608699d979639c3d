//! Reading words as sbatch does: short options alone or bundled, long ones whole or abbreviated, values attached or not.

use crate::commands::error::SlurmError;

/// The long options of Slurm 22.05 that need a value.
const WITH_VALUE: &str = "\
    account acctg-freq array batch bb bbf begin chdir cluster cluster-constraint clusters comment constraint \
    container context core-spec cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot dependency \
    distribution error exclude export export-file extra-node-info gid gpu-bind gpu-freq gpus gpus-per-node \
    gpus-per-socket gpus-per-task gres gres-flags hint input job-name kill-on-invalid-dep licenses mail-type \
    mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network nodefile nodelist nodes ntasks \
    ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres open-mode output partition power \
    prefer priority profile qos reservation signal sockets-per-node switches tasks-per-node thread-spec \
    threads-per-core time time-min tmp uid wait-all-nodes wckey wrap";
/// Those that take no value, or one only after `=`.
const WITHOUT_VALUE: &str = "\
    contiguous exclusive get-user-env help hold ignore-pbs nice no-kill no-requeue overcommit oversubscribe parsable \
    propagate quiet reboot requeue spread-job test-only usage use-min-nodes verbose version wait";

/// The short options that need a value.
const LETTERS_WITH_VALUE: &str = "abcdeimnopqtwxABCDFGJLMNS";
/// The short option that takes a value only if it is attached.
const LETTER_WITH_OPTIONAL_VALUE: char = 'k';
/// The long names of the short options that matter to a submission.
const LONG_NAMES: [(char, &str); 9] = [
    ('a', "array"),
    ('d', "dependency"),
    ('h', "help"),
    ('H', "hold"),
    ('M', "clusters"),
    ('o', "output"),
    ('Q', "quiet"),
    ('V', "version"),
    ('W', "wait"),
];

/// One option with its value.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct SbatchOption {
    /// The whole long name, if it is known.
    pub(super) name: Option<&'static str>,
    pub(super) value: Option<String>,
    /// Words that say this option, and nothing else, to sbatch.
    pub(super) words: Vec<String>,
}

type Words<'a> = std::iter::Peekable<std::slice::Iter<'a, String>>;

/// The options in these words. A word that sbatch would take for a script, or for a second job, is refused.
pub(super) fn read_options(words: &[String]) -> Result<Vec<SbatchOption>, SlurmError> {
    let mut options = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        match (word.strip_prefix("--"), word.strip_prefix('-')) {
            (Some(long), _) if !long.is_empty() => options.push(read_long(long, &mut words)?),
            (None, Some(letters)) if !letters.is_empty() => options.extend(read_short(letters, &mut words)?),
            _ => {
                let problem = "is no option, and sindex writes the script itself; leave it out, or join it to its \
                               option with =";
                return Err(SlurmError::option(word, problem));
            }
        }
    }
    Ok(options)
}

fn read_long(long: &str, rest: &mut Words) -> Result<SbatchOption, SlurmError> {
    let word = format!("--{long}");
    if let Some((start, value)) = long.split_once('=') {
        return Ok(SbatchOption {
            name: whole_name(start),
            value: Some(value.into()),
            words: vec![word],
        });
    }

    let name = whole_name(long);
    let value = match name {
        Some(name) if WITH_VALUE.split(' ').any(|known| known == name) => Some(next_value(&word, rest)?),
        Some(_) => None,
        // An option of a later Slurm, or of a site's plugin. Joined to a value that it does not take, it is refused.
        None => rest.next_if(|next| !next.starts_with('-')).cloned(),
    };
    let words = vec![value.as_ref().map_or(word, |value| format!("--{long}={value}"))];
    Ok(SbatchOption { name, value, words })
}

/// The option that has this name, or the only one whose name starts so.
fn whole_name(start: &str) -> Option<&'static str> {
    let names = WITH_VALUE.split(' ').chain(WITHOUT_VALUE.split(' '));
    let candidates: Vec<&str> = names.filter(|name| name.starts_with(start)).collect();
    match candidates[..] {
        [only] => Some(only),
        _ => candidates.into_iter().find(|&name| name == start),
    }
}

fn read_short(letters: &str, rest: &mut Words) -> Result<Vec<SbatchOption>, SlurmError> {
    let mut options = Vec::new();
    let mut letters = letters.chars();
    while let Some(letter) = letters.next() {
        let word = format!("-{letter}");
        let needs_value = LETTERS_WITH_VALUE.contains(letter);

        let (value, words) = if needs_value && letters.as_str().is_empty() {
            let value = next_value(&word, rest)?;
            (Some(value.clone()), vec![word, value])
        } else if needs_value || letter == LETTER_WITH_OPTIONAL_VALUE {
            let value: String = letters.by_ref().collect();
            (Some(value.clone()), vec![word + &value])
        } else if letter.is_ascii_alphabetic() {
            (None, vec![word])
        } else {
            return Err(SlurmError::option(&word, "is no option of sbatch; leave it out"));
        };

        let name = LONG_NAMES.iter().find(|(short, _)| *short == letter);
        let name = name.map(|&(_, name)| name);
        options.push(SbatchOption { name, value, words });
    }
    Ok(options)
}

fn next_value(option: &str, rest: &mut Words) -> Result<String, SlurmError> {
    let missing = || SlurmError::option(option, "needs a value; give one");
    rest.next().cloned().ok_or_else(missing)
}
