//! English names for whole numbers.

use super::distinct;

pub const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
pub const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
pub const SCALES: [(&str, u64); 4] =
    [("trillion", 1_000_000_000_000), ("billion", 1_000_000_000), ("million", 1_000_000), ("thousand", 1000)];

const IRREGULAR_ORDINALS: [(&str, &str); 7] = [
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("five", "fifth"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("twelve", "twelfth"),
];

/// Longer strings of digits have no name, and are read one digit at a time.
pub const MAX_DIGITS: usize = 15;

/// Whether a folded word names a number, as "seven", "forty" and "million" do.
pub fn is_number_word(word: &str) -> bool {
    SMALL.contains(&word) || TENS.contains(&word) || word == "hundred" || SCALES.iter().any(|s| s.0 == word)
}

/// `and` is the word between hundreds and what follows: " and" or nothing.
fn name(n: u64, and: &str) -> String {
    let (head, rest) = match n {
        0..20 => return SMALL[n as usize].to_owned(),
        20..100 => (TENS[n as usize / 10 - 2].to_owned(), n % 10),
        _ => {
            let (scale, size) = SCALES.into_iter().find(|scale| n >= scale.1).unwrap_or(("hundred", 100));
            (format!("{} {scale}", name(n / size, and)), n % size)
        }
    };
    match rest {
        0 => head,
        1..100 if n > 100 => format!("{head}{and} {}", name(rest, and)),
        _ => format!("{head} {}", name(rest, and)),
    }
}

pub fn cardinal(n: u64) -> String {
    name(n, "")
}

/// The names of `n` as an amount: with and without "and", "a hundred", "twelve hundred".
pub fn amounts(n: u64) -> Vec<String> {
    let mut names = vec![cardinal(n), name(n, " and")];
    if n >= 100 {
        names.extend(
            [&names[0], &names[1]]
                .map(|x| x.strip_prefix("one ").map(|x| format!("a {x}")))
                .into_iter()
                .flatten(),
        );
    }
    if (1100..10_000).contains(&n) && n % 1000 >= 100 {
        let hundreds = format!("{} hundred", cardinal(n / 100));
        names.push(if n.is_multiple_of(100) {
            hundreds
        } else {
            format!("{hundreds} {}", cardinal(n % 100))
        });
    }
    distinct(names)
}

/// Reads ASCII digits one at a time.
pub fn digit_by_digit(digits: &str, zero: &str) -> String {
    let say = |digit: u8| if digit == b'0' { zero } else { SMALL[usize::from(digit - b'0')] };
    digits.bytes().map(say).collect::<Vec<_>>().join(" ")
}

/// Reads the last two digits of a year or a time: "hundred", "oh five", "seventy six".
pub fn trailing_pair(n: u64) -> String {
    match n {
        0 => "hundred".to_owned(),
        1..10 => format!("oh {}", cardinal(n)),
        _ => cardinal(n),
    }
}

/// The readings of a bare string of ASCII digits, which may be an amount, a year or a code.
pub fn bare(digits: &str) -> Vec<String> {
    let spelled = [digit_by_digit(digits, "zero"), digit_by_digit(digits, "oh")];
    let is_code = digits.len() > MAX_DIGITS || (digits.len() > 1 && digits.starts_with('0'));
    let Some(n) = digits.parse::<u64>().ok().filter(|_| !is_code) else { return distinct(spelled) };
    let mut names = amounts(n);
    if (100..10_000).contains(&n) && !n.is_multiple_of(1000) {
        let is_year = matches!(n, 1100..2000 | 2010..2100);
        let pairs = format!("{} {}", cardinal(n / 100), trailing_pair(n % 100));
        names.insert(if is_year { 0 } else { names.len().min(2) }, pairs);
    }
    // Long numbers without separators are mostly telephone and account numbers.
    let position = if digits.len() > 6 && !n.is_multiple_of(1000) { 0 } else { names.len() };
    names.splice(position..position, spelled);
    distinct(names)
}

/// "twenty one" becomes "twenty first".
pub fn ordinal(cardinal: &str) -> String {
    let irregular =
        |(word, ordinal): &(&str, &str)| Some(format!("{}{ordinal}", cardinal.strip_suffix(word)?));
    IRREGULAR_ORDINALS.iter().find_map(irregular).unwrap_or_else(|| match cardinal.strip_suffix('y') {
        Some(stem) => format!("{stem}ieth"),
        None => format!("{cardinal}th"),
    })
}

/// "nineteen ninety" becomes "nineteen nineties".
pub fn plural(cardinal: &str) -> String {
    match cardinal.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if cardinal.ends_with('x') => format!("{cardinal}es"),
        None => format!("{cardinal}s"),
    }
}
