//! Summaries of a list of numbers. Each is `None` for an empty list.

/// The value that `share` (0 to 1) of the others lie below, by nearest rank.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

pub fn root_mean_square(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    mean(values.into_iter().map(|value| value * value)).map(f64::sqrt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_of_a_small_list() {
        let values = [7.0, 1.0, 1.0, 5.0, 7.0];
        assert_eq!([median(values), quantile(values, 0.0), mean(values)], [Some(5.0), Some(1.0), Some(4.2)]);
        assert_eq!(root_mean_square(values), Some(5.0));
        assert_eq!([median([]), mean([])], [None, None]);
    }
}
