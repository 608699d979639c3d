//! Calling `sbatch`.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::commands::error::SlurmError;

/// Submits `script`, and returns the job's id. The `options` must hold `--parsable`.
pub(super) fn sbatch(options: &[String], script: &str) -> Result<String, SlurmError> {
    let mut child = Command::new("sbatch")
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|cause| SlurmError::NoSbatch { cause })?;

    // If sbatch has already refused its options, its message says more than the broken pipe.
    let input = child.stdin.take();
    let was_sent = input.is_some_and(|mut input| input.write_all(script.as_bytes()).is_ok());
    let output = child.wait_with_output()?;

    // The answer is `id` or `id;cluster`.
    let answer = String::from_utf8_lossy(&output.stdout);
    let id = answer.trim().split(';').next().unwrap_or_default();
    if !output.status.success() || !was_sent || id.is_empty() {
        let message = String::from_utf8_lossy(&output.stderr).trim().into();
        return Err(SlurmError::Refused { message });
    }
    Ok(id.into())
}
