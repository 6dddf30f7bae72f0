//! Names of files, columns and topics, as the words in them.

/// Lower-case words and numbers: `CAM_Mid02` and `camMid-2` both give `cam`, `mid`, `2`.
pub fn words(name: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut before = ' ';
    for letter in name.chars() {
        let starts = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || (before.is_lowercase() && letter.is_uppercase());
        match found.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if !starts && word == "0" => *word = letter.into(),
            Some(word) if !starts => word.extend(letter.to_lowercase()),
            _ => found.push(letter.to_lowercase().collect()),
        }
        before = letter;
    }
    found
}

/// Whether any of `words` is in the space-separated `list`.
pub fn has_any(words: &[String], list: &str) -> bool {
    list.split(' ').any(|listed| words.iter().any(|word| word == listed))
}

pub const TIME_WORDS: &str = "timestamp timestamps stamp stamps time times ts pts";

/// The words that tell one camera from another.
pub fn telling_words(name: &str) -> Vec<String> {
    const PLAIN: &str =
        "cam camera cameras video videos image images raw compressed data frame frames info calibration sensor";
    let mut found = words(name);
    found.retain(|word| !PLAIN.split(' ').chain(TIME_WORDS.split(' ')).any(|plain| plain == word));
    found
}

/// The telling words of each name, less those that all the names have.
pub fn differences<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Vec<String>> {
    let mut all: Vec<Vec<String>> = names.into_iter().map(telling_words).collect();
    for word in all.first().filter(|_| all.len() > 1).cloned().unwrap_or_default() {
        let places: Option<Vec<usize>> = all.iter().map(|words| words.iter().position(|own| *own == word)).collect();
        for (words, place) in all.iter_mut().zip(places.unwrap_or_default()) {
            words.remove(place);
        }
    }
    all
}

/// The numbers in a name, as a key that sorts `cam2` before `cam10`.
pub fn numbers_in(name: &str) -> Vec<u64> {
    words(name).iter().filter_map(|word| word.parse().ok()).collect()
}

/// A keyword without regard to case and punctuation.
pub fn keyword(text: &str) -> String {
    words(text).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_fall_into_words_however_they_are_written() {
        assert_eq!(words("CAM_Mid002"), ["cam", "mid", "2"]);
        assert_eq!(words("gyroX [°/s] 00 100"), ["gyro", "x", "s", "0", "100"]);
        assert_eq!(differences(["take1_cam0", "take1_cam1"]), [["0"], ["1"]]);
    }
}
