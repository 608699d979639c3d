//! Writing to standard output and standard error, either of which may be closed, full or broken.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Shows a note or an error. If that fails there is nowhere left to say so, and the exit status still tells the rest.
pub(super) fn tell(kind: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

/// Prints a result, with one line end after it.
pub(super) fn print_result(text: &str) -> io::Result<()> {
    let line = format!("{}\n", text.trim_end());
    let mut out = standard_output()?;

    // A reader such as `head` may leave once it has enough. One that left before the first byte got no result.
    let accepted = out.write(line.as_bytes())?;
    match out.write_all(&line.as_bytes()[accepted..]).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// As a file, since [`io::Stdout`] reports a write to a closed descriptor as a success.
#[cfg(unix)]
fn standard_output() -> io::Result<impl Write> {
    use std::os::fd::AsFd;

    let mut out = io::stdout();
    out.flush()?;
    Ok(std::fs::File::from(out.as_fd().try_clone_to_owned()?))
}

#[cfg(not(unix))]
fn standard_output() -> io::Result<impl Write> {
    Ok(io::stdout())
}
