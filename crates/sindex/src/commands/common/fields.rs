//! Fields of requests that serde cannot read by itself.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

/// One of an enum's words, with the enum's own message for any other.
pub(crate) fn word<'a, D: Deserializer<'a>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(de::Error::custom)
}

/// The same where it may be left out.
pub(crate) fn optional_word<'a, D: Deserializer<'a>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    word(from).map(Some)
}

/// A path as text or, since a Unix path need not be text, as a list of bytes.
pub(crate) fn path<'a, D: Deserializer<'a>>(from: D) -> Result<Option<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Spelled {
        Text(PathBuf),
        #[cfg(unix)]
        Bytes(Vec<u8>),
    }

    Ok(Option::deserialize(from)?.map(|path| match path {
        Spelled::Text(path) => path,
        #[cfg(unix)]
        Spelled::Bytes(bytes) => <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into(),
    }))
}
