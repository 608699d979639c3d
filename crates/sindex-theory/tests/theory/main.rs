//! Theory against independent values.

mod amp;
mod reference;
mod saad_solla;
