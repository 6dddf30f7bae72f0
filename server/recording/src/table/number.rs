//! Numbers as spreadsheets write them in any country.

use std::borrow::Cow;

/// Which of `.` and `,` is the decimal mark. The other may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// The mark under which more of `cells` are numbers; `usual` if that does not tell.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone, usual: Self) -> Self {
        let count = |mark: Self| cells.clone().filter(|cell| mark.number(cell).is_some()).count();
        [Self::Point, Self::Comma].into_iter().max_by_key(|&mark| (count(mark), mark == usual)).unwrap_or(usual)
    }

    /// The cell as Rust writes numbers, unless its grouping is not by thousands.
    fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        if self == Self::Point && cell.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) {
            return Some(cell.into());
        }
        let (decimal, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.trim().replace('\u{2212}', "-");
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
        let groups: Vec<&str> = whole.split([other, '\'', '\u{a0}', '\u{202f}']).collect();
        let lead = groups[0].trim_start_matches(['+', '-']);
        let by_thousands =
            (1..=3).contains(&lead.len()) && !lead.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
        let point = if fraction.is_empty() { "" } else { "." };
        (groups.len() == 1 || by_thousands).then(|| format!("{}{point}{fraction}", groups.concat()).into())
    }

    pub fn number(self, cell: &str) -> Option<f64> {
        self.plain(cell)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The number times a billion, exactly: a stamp has more digits than an `f64` holds.
    pub fn billionths(self, cell: &str) -> Option<i128> {
        let plain = self.plain(cell)?;
        let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let fraction = fraction.get(..20).unwrap_or(fraction);
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let exponent: i8 = exponent.parse().ok()?;
        let shift = i32::from(exponent) + 9 - fraction.len() as i32;
        let power = 10i128.checked_pow(shift.unsigned_abs())?;
        let scaled = if shift < 0 { digits / power } else { digits.checked_mul(power)? };
        (scaled.unsigned_abs() < 1 << 100).then_some(scaled)
    }
}
