//! From number words back to the numerals that a recogniser would write.

use super::numbers::{SCALES, SMALL, TENS, amounts, is_number_word, ordinal};
use super::numerals::CURRENCIES;
use super::{combine, distinct, fold};

/// The longest name of a number that [`amounts`] gives, in words.
const LONGEST_NAME: usize = 30;

/// The ways to write a phrase with its number words as numerals, likeliest first; none if it has no
/// number words. "two nine" gives "29", "2 9" and "2-9".
pub fn written_numbers(words: &str) -> Vec<String> {
    let folded = fold(words);
    let words: Vec<&str> = folded.split([' ', '-']).filter(|word| !word.is_empty()).collect();
    let (mut rest, mut parts, mut found) = (&words[..], Vec::new(), false);
    while let Some(word) = rest.first() {
        let (length, forms) = number(rest).inspect(|_| found = true).unwrap_or((1, vec![(*word).to_owned()]));
        parts.push(forms);
        rest = &rest[length..];
    }
    if found { combine(parts) } else { Vec::new() }
}

/// The written forms of the number that starts `words`, and how many words it takes.
fn number(words: &[&str]) -> Option<(usize, Vec<String>)> {
    let (mut used, values) = run(words);
    if let Some((length, n)) = longest_name(words, ordinal).filter(|(length, _)| *length > used) {
        let name = words[length - 1];
        return Some((length, vec![format!("{n}{}", &name[name.len() - 2..])]));
    }
    let mut forms = match values[..] {
        [] => return None,
        [0] if words[0] == "oh" => return None,
        [n] => single(n),
        [hour @ 1..=12, ref minute @ ..] if matches!(minute, [10..60] | [0, 1..10]) => {
            vec![join(&values, ""), format!("{hour}:{}", join(minute, "")), join(&values, " ")]
        }
        _ => ["", " ", "-"].map(|separator| join(&values, separator)).to_vec(),
    };
    if words.get(used) == Some(&"point") {
        let digits = words[used + 1..].iter().take_while(|word| small(word).is_some_and(|n| n < 10));
        let decimals: Vec<u64> = digits.filter_map(|word| small(word)).collect();
        if !decimals.is_empty() {
            used += 1 + decimals.len();
            let scale = words.get(used).filter(|word| SCALES.iter().any(|scale| scale.0 == **word));
            used += usize::from(scale.is_some());
            let scale = scale.map(|scale| format!(" {scale}")).unwrap_or_default();
            forms = vec![format!("{}.{}{scale}", forms[0], join(&decimals, ""))];
        }
    }
    let Some(&unit) = words.get(used) else { return Some((used, forms)) };
    let signed = match CURRENCIES.iter().find(|currency| currency.unit.contains(&unit)) {
        Some(currency) => format!("{}{}", currency.symbol, forms[0]),
        None if unit == "percent" => format!("{}%", forms[0]),
        None => return Some((used, forms)),
    };
    Some((used + 1, [signed].into_iter().chain(forms.iter().map(|form| format!("{form} {unit}"))).collect()))
}

/// The numbers said one after another at the start of `words`, as in "twenty nine, seventy six".
fn run(words: &[&str]) -> (usize, Vec<u64>) {
    let (mut used, mut values) = (0, Vec::new());
    while let Some((length, n)) = if words.get(used) == Some(&"oh") {
        Some((1, 0))
    } else {
        longest_name(&words[used..], str::to_owned)
    } {
        used += length;
        values.push(n);
    }
    (used, values)
}

/// The longest start of `words` that is a number's name after `inflect`, and that number. Adding up the
/// words proposes a value, and naming that value confirms it, so no second grammar is needed.
fn longest_name(words: &[&str], inflect: fn(&str) -> String) -> Option<(usize, u64)> {
    let names = || SMALL.into_iter().chain(TENS).chain(["hundred"]).chain(SCALES.map(|scale| scale.0));
    let (mut total, mut group, mut best) = (0u64, 0u64, None);
    for (last, &word) in words.iter().enumerate().take(LONGEST_NAME) {
        let plain = match word {
            "and" if last > 0 => continue,
            "a" if last == 0 => "one",
            _ if is_number_word(word) => word,
            _ if !word.ends_with(['h', 'd', 't']) => break,
            _ => match names().find(|name| inflect(name) == word) {
                Some(name) => name,
                None => break,
            },
        };
        match (small(plain), SCALES.iter().find(|scale| scale.0 == plain)) {
            (Some(n), _) => group += n,
            (_, Some((_, size))) => (total, group) = (total + group.max(1) * size, 0),
            _ => group = group.max(1) * 100,
        }
        if group >= 10_000 || total >= 1000 * SCALES[0].1 {
            break;
        }
        let said = words[..=last].join(" ");
        let matches = |name: &String| [&said, &format!("one {said}")].contains(&&inflect(name));
        if amounts(total + group).iter().any(matches) {
            best = Some((last + 1, total + group));
        }
    }
    best
}

fn small(word: &str) -> Option<u64> {
    let word = if word == "oh" { "zero" } else { word };
    let tens = || TENS.iter().position(|&name| name == word).map(|index| 20 + 10 * index);
    SMALL.iter().position(|&name| name == word).or_else(tens).map(|n| n as u64)
}

fn single(n: u64) -> Vec<String> {
    let digits = n.to_string();
    let mut grouped = digits.clone();
    for at in (1..digits.len()).rev().filter(|at| (digits.len() - at).is_multiple_of(3)) {
        grouped.insert(at, ',');
    }
    let round = SCALES[..3].iter().find(|(_, size)| n >= *size && n.is_multiple_of(*size));
    let with_scale = round.map(|(scale, size)| format!("{} {scale}", n / size));
    distinct(with_scale.into_iter().chain(if n < 10_000 { [digits, grouped] } else { [grouped, digits] }))
}

fn join(values: &[u64], separator: &str) -> String {
    values.iter().map(u64::to_string).collect::<Vec<_>>().join(separator)
}
