//! The choice of columns that would mend a table, or undo a guess about it.

use super::choice::spell_chosen;
use super::columns::Columns;
use super::roles::Roles;
use crate::error::DataError;

impl Roles<'_> {
    /// Checks X and any `label` together, so that the first bad cell of the file is the one named.
    pub(super) fn check_cells(&self, label: Option<usize>) -> Result<(), DataError> {
        let Columns { source, table } = self.columns;
        let used: Vec<usize> = self.kept.iter().copied().chain(label).collect();
        if used.iter().all(|&column| self.columns.has_numbers(column)) {
            return source.check_cells(table, &used);
        }

        // No dropping of rows mends a column without numbers.
        let Err(fault) = table.check(&used) else { return Ok(()) };
        Err(match self.remedy_for_numbers(label) {
            Some(remedy) => source.error(format!("{fault}; to use only the columns with numbers, give {remedy}")),
            None => source.error(fault),
        })
    }

    /// The options that leave out the columns without numbers, if that mends the table.
    fn remedy_for_numbers(&self, label: Option<usize>) -> Option<String> {
        let columns = self.columns;
        let mut features = self.kept_where(|column| columns.has_numbers(column));
        features.sort_unstable();

        // Words that were taken for labels only because they come last give way to the column before.
        let is_guess = |label: usize| self.target.is_none() && !columns.has_label_name(label);
        let label = match label {
            Some(label) if is_guess(label) && columns.holds_words(label) => Some(features.pop()?),
            label => label,
        };

        let used: Vec<usize> = features.iter().copied().chain(label).collect();
        columns.table.check_present(&used).ok()?;
        let rows = columns.table.complete_rows(&used);
        let needs_dropping = rows.contains(&false) && !columns.source.options.drops_missing;

        let dropping = if needs_dropping { " ⟦drop_missing⟧" } else { "" };
        let chosen = spell_chosen(columns, &features).filter(|_| rows.contains(&true))?;
        Some(format!("⟦columns={chosen}⟧{dropping}"))
    }

    /// About columns of X that perhaps should have been left out.
    pub(super) fn counters_note(&self) -> Option<String> {
        let columns = self.columns;
        let counters = self.kept_where(|column| columns.counts_rows(column) || columns.has_index_name(column));
        if counters.is_empty() || !self.chosen.is_empty() {
            return None;
        }

        let others = self.kept_where(|column| counters.binary_search(&column).is_err());
        let remedy = match spell_chosen(self.columns, &others) {
            Some(others) => format!("; if it is an index, give ⟦columns={others}⟧"),
            None => String::new(),
        };
        let doubt = match counters.iter().all(|&column| columns.counts_rows(column)) {
            true => "though it goes up by one in each row",
            false => "since it could be data",
        };
        Some(format!("kept {} in X, {doubt}{remedy}", columns.list(&counters)))
    }

    /// About a column that was left out only because it counts the rows, as data may.
    pub(super) fn dropped_counter_note(&self) -> Option<String> {
        let columns = self.columns;
        let is_counter = |column: &&usize| columns.is_bare_counter(**column);
        let &counter = self
            .left_out
            .iter()
            .find(is_counter)
            .filter(|_| self.chosen.is_empty())?;

        let mut wanted = [&self.kept[..], &[counter]].concat();
        wanted.sort_unstable();
        let remedy = format!("⟦columns={}⟧", spell_chosen(columns, &wanted)?);
        Some(format!(
            "{} counts the rows; if it is data, give {remedy}",
            columns.describe(counter)
        ))
    }
}
