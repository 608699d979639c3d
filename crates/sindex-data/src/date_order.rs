//! Whether the day or the month comes first.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How to read a date such as 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// As the first of February.
    DayFirst,
    /// As the second of January.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |order: &Self| order.to_string().eq_ignore_ascii_case(&text.trim().replace('_', "-"));
        let named = [Self::DayFirst, Self::MonthFirst].into_iter().find(is_named);
        named.ok_or_else(|| format!("dates are day-first or month-first, not `{text}`"))
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::DayFirst => "day-first",
            Self::MonthFirst => "month-first",
        })
    }
}
