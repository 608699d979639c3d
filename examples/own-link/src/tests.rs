use super::{Bump, LogCosh};

#[test]
fn the_derivatives_are_right() -> Result<(), Box<dyn std::error::Error>> {
    sindex::links::check_derivatives(&Bump(8.0))?;
    sindex::losses::check_derivatives(&LogCosh)?;
    Ok(())
}
