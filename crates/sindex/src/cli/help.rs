//! The user's own links, losses and rules in `--help`.

use clap::{Arg, Command};
use sindex_lab::Registry;

/// The registered names of one kind, and the flags that take them.
struct Kind<'a> {
    plural: &'static str,
    flags: &'static [&'static str],
    names: Vec<&'a str>,
}

/// Lists the registered names below the program's help, and beside each flag that takes them.
pub(super) fn with_registered_names(program: Command, registry: &Registry) -> Command {
    let kinds = registered_kinds(registry);
    if kinds.is_empty() {
        return program;
    }

    let mut after_help = String::new();
    for kind in &kinds {
        after_help += &format!("Registered {}: {}\n", kind.plural, kind.names.join(", "));
    }
    if let Some(usual) = program.get_after_help() {
        after_help += &format!("\n{usual}");
    }

    program
        .after_help(after_help)
        .mut_subcommands(|command| command.mut_args(|flag| with_names(flag, &kinds)))
}

fn registered_kinds(registry: &Registry) -> Vec<Kind<'_>> {
    let kinds = [
        Kind {
            plural: "links",
            flags: &["link", "student"],
            names: registry.link_names(),
        },
        Kind {
            plural: "losses",
            flags: &["loss"],
            names: registry.loss_names(),
        },
        Kind {
            plural: "rules",
            flags: &["rule"],
            names: registry.rule_names(),
        },
    ];
    kinds.into_iter().filter(|kind| !kind.names.is_empty()).collect()
}

fn with_names(flag: Arg, kinds: &[Kind]) -> Arg {
    let Some(kind) = kinds.iter().find(|kind| kind.flags.contains(&flag.get_id().as_str())) else {
        return flag;
    };
    let usual = flag.get_help().map(ToString::to_string).unwrap_or_default();
    flag.help(format!("{usual} [registered: {}]", kind.names.join(", ")))
}
