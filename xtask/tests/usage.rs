//! Where the usage goes, and with which exit status.

use std::process::{Command, Output};

fn xtask(arguments: &[&str]) -> Output {
    let program = env!("CARGO_BIN_EXE_xtask");
    Command::new(program).args(arguments).output().unwrap()
}

#[test]
fn help_is_printed_on_standard_output_and_succeeds() {
    for word in ["--help", "-h", "help"] {
        let output = xtask(&[word]);
        assert_eq!(output.status.code(), Some(0), "{word}");
        assert!(output.stdout.starts_with(b"cargo xtask reproduce"), "{word}");
        assert!(output.stderr.is_empty(), "{word}");
    }
}

#[test]
fn a_missing_or_unknown_task_is_bad_input() {
    for arguments in [&[][..], &["tset"], &["test", "more"]] {
        let output = xtask(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
        assert!(output.stderr.starts_with(b"cargo xtask reproduce"), "{arguments:?}");
        assert!(output.stdout.is_empty(), "{arguments:?}");
    }
}
