//! The readings of a numeral: digits, perhaps with `,`, `.`, `:` or `/` between them.

use super::numbers::{MAX_DIGITS, amounts, bare, cardinal, digit_by_digit, ordinal, trailing_pair};
use super::{choices, combine, distinct};

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The names of a currency's unit and of its hundredth, each singular then plural.
pub struct Currency {
    pub symbol: char,
    pub unit: [&'static str; 2],
    hundredth: [&'static str; 2],
}

pub const CURRENCIES: [Currency; 5] = [
    Currency { symbol: '$', unit: ["dollar", "dollars"], hundredth: ["cent", "cents"] },
    Currency { symbol: '€', unit: ["euro", "euros"], hundredth: ["cent", "cents"] },
    Currency { symbol: '£', unit: ["pound", "pounds"], hundredth: ["penny", "pence"] },
    Currency { symbol: '¥', unit: ["yen", "yen"], hundredth: ["sen", "sen"] },
    Currency { symbol: '₹', unit: ["rupee", "rupees"], hundredth: ["paisa", "paise"] },
];

pub fn read(numeral: &str) -> Vec<String> {
    if numeral.bytes().all(|byte| byte.is_ascii_digit()) {
        return bare(numeral);
    }
    quantity(numeral).or_else(|| time(numeral)).or_else(|| date_or_fraction(numeral)).unwrap_or_else(|| {
        let groups = numeral.split_inclusive([',', '.', ':', '/']).flat_map(|group| {
            let point = if group.ends_with('.') { choices(&["point", "dot", ""]) } else { choices(&[""]) };
            [bare(group.trim_end_matches([',', '.', ':', '/'])), point]
        });
        combine(groups.collect())
    })
}

/// The value of "43000" or "43,000".
pub fn whole(numeral: &str) -> Option<u64> {
    let digits = numeral.replace(',', "");
    let grouped = numeral.split(',').skip(1).all(|group| group.len() == 3);
    digits.parse().ok().filter(|_| grouped && digits.len() <= MAX_DIGITS)
}

/// The readings of a whole or decimal amount.
fn quantity(numeral: &str) -> Option<Vec<String>> {
    let Some((units, decimals)) = numeral.split_once('.') else { return whole(numeral).map(amounts) };
    if !decimals.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let heads = match units {
        "" => choices(&["", "zero"]),
        "0" => choices(&["zero", ""]),
        _ => amounts(whole(units)?),
    };
    let tails = distinct([digit_by_digit(decimals, "zero"), digit_by_digit(decimals, "oh")]);
    let mut readings = combine(vec![heads.clone(), choices(&["point"]), tails]);
    if decimals.len() == 2 {
        // Prices and British times: "nine ninety nine".
        let tail = bare(decimals)
            .pop()
            .filter(|_| decimals.starts_with('0'))
            .or(decimals.parse().ok().map(cardinal));
        readings.extend(combine(vec![vec![heads[0].clone()], choices(&["", "point"]), Vec::from_iter(tail)]));
    } else if decimals == "5" && !matches!(units, "" | "0") {
        readings.push(format!("{} and a half", heads[0]));
    }
    Some(readings)
}

/// `scale` is a word such as "million", or empty.
pub fn money(numeral: &str, scale: &str, currency: &Currency) -> Vec<String> {
    let counted =
        |n: u64, names: [&str; 2]| combine(vec![amounts(n), choices(&[names[usize::from(n != 1)]])]);
    let (units, decimals) = numeral.split_once('.').unwrap_or((numeral, "00"));
    let units = if units.is_empty() { Some(0) } else { whole(units) };
    let hundredths = decimals.parse::<u64>().ok().filter(|_| decimals.len() == 2 && scale.is_empty());
    let exact = match units.zip(hundredths) {
        Some((units, 0)) => counted(units, currency.unit),
        Some((0, hundredths)) => counted(hundredths, currency.hundredth),
        Some((units, hundredths)) => combine(vec![
            counted(units, currency.unit),
            choices(&["and", ""]),
            counted(hundredths, currency.hundredth),
        ]),
        None => Vec::new(),
    };
    let amount = quantity(numeral).unwrap_or_else(|| read(numeral));
    let [singular, plural] = currency.unit;
    let plain = combine(vec![amount, choices(&[scale]), choices(&[plural, "", singular])]);
    distinct(exact.into_iter().chain(plain))
}

fn time(numeral: &str) -> Option<Vec<String>> {
    let (hour, minute) = numeral.split_once(':').filter(|(_, minute)| minute.len() == 2)?;
    let hour = hour.parse::<u64>().ok().filter(|&hour| hour <= 24)?;
    let minute = minute.parse::<u64>().ok().filter(|&minute| minute < 60)?;
    let (this, next) = (cardinal(hour), cardinal(hour % 12 + 1));
    let digital = format!("{this} {}", trailing_pair(minute));
    Some(match minute {
        0 => vec![format!("{this} o'clock"), this, digital],
        15 => vec![digital, format!("quarter past {this}")],
        30 => vec![digital, format!("half past {this}")],
        45 => vec![digital, format!("quarter to {next}")],
        _ => vec![digital, format!("{} past {this}", cardinal(minute))],
    })
}

fn date_or_fraction(numeral: &str) -> Option<Vec<String>> {
    let fields: Vec<&str> = numeral.split('/').collect();
    let values: Vec<u64> = fields.iter().map(|field| whole(field)).collect::<Option<_>>()?;
    let in_order = combine(values.iter().map(|value| bare(&value.to_string())).collect());
    let named = match values[..] {
        [a, b, _] => {
            let days = [date(a, b), date(b, a)].concat();
            combine(vec![days, bare(fields[2])])
        }
        [a, b] => [fraction(a, b), date(a, b)].concat(),
        _ => return None,
    };
    Some(distinct(named.into_iter().take(8).chain(in_order)))
}

fn date(month: u64, day: u64) -> Vec<String> {
    match MONTHS.get((month as usize).wrapping_sub(1)) {
        Some(month) if (1..=31).contains(&day) => {
            let nth = ordinal(&cardinal(day));
            vec![format!("{month} {nth}"), format!("the {nth} of {month}")]
        }
        _ => Vec::new(),
    }
}

fn fraction(numerator: u64, denominator: u64) -> Vec<String> {
    let part = match denominator {
        _ if numerator == 0 || numerator >= denominator => return Vec::new(),
        2 => "half".to_owned(),
        4 => "quarter".to_owned(),
        3..=10 => ordinal(&cardinal(denominator)),
        _ => return Vec::new(),
    };
    match numerator {
        1 => vec![format!("one {part}"), format!("a {part}"), part],
        _ => vec![format!("{} {part}s", cardinal(numerator))],
    }
}
