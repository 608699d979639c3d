//! Columns that are no numbers, as a fit takes them: a date as days, and a category as indicators of its levels.
//!
//! Each such column first becomes one of numbers in its table: the days, or the place of each row's level. Missing values
//! are then found and dropped as in any other, and last [`expand`] turns the places into indicators.

mod column;
mod dates;
mod levels;
mod survey;

pub(crate) use column::{Coding, expand, names_of, prune, recode, width_of};
pub(crate) use survey::Survey;
