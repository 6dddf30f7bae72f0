//! Several names in one sentence.

use std::fmt::{self, Display};

/// Shown as `a, b and c`; a long one is cut.
#[derive(Clone, Debug, PartialEq)]
pub struct List(pub(super) Vec<String>);

pub fn listed<Item: ToString>(items: impl IntoIterator<Item = Item>) -> List {
    List(items.into_iter().map(|item| item.to_string()).collect())
}

impl Display for List {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 10;
        match &self.0[..] {
            all if all.len() > SHOWN => write!(formatter, "{} and {} more", all[..SHOWN].join(", "), all.len() - SHOWN),
            [others @ .., last] if !others.is_empty() => write!(formatter, "{} and {last}", others.join(", ")),
            all => formatter.write_str(&all.concat()),
        }
    }
}

pub(super) fn joined(items: &[impl ToString], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_as_prose_however_long() {
        let said = [1, 3, 12].map(|count| listed(0..count).to_string());
        assert_eq!(said, ["0", "0, 1 and 2", "0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 2 more"]);
    }
}
