//! A complex fit, as lines of text, pictures and a page.

pub(crate) mod diagnostics;
pub(crate) mod page;
pub(crate) mod pictures;
