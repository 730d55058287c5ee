//! Numbers and times as people and spreadsheets write them.

/// A finite number, with a decimal point or a decimal comma.
///
/// `1,234` could be either of two numbers, so it is refused unless the file is known to use decimal commas.
pub(crate) fn parse_number(text: &str, decimal_commas: bool) -> Result<f64, String> {
    if let Some(plain) = text.parse().ok().filter(|number: &f64| number.is_finite()) {
        return Ok(plain);
    }
    if let Some((whole, fraction)) = text.split_once(',')
        && !decimal_commas
        && fraction.len() == 3
        && (1..=3).contains(&whole.len())
        && whole != "0"
    {
        return Err(format!("{text:?} is ambiguous; write {whole}.{fraction} or {whole}{fraction}"));
    }
    let (digits, scale) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits.trim_end(), 100.0));
    match without_grouping(digits).replace(',', ".").replace('−', "-").parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number / scale),
        _ => Err(format!("{text:?} is not a number")),
    }
}

/// Drops the marks in `1,200.5`, `1.200,5` and `1 200,5`, where they cannot be decimal marks.
fn without_grouping(number: &str) -> String {
    let (whole, fraction) = number.split_at(number.rfind(['.', ',']).unwrap_or(number.len()));
    let is_mark = |c: char| (c.is_whitespace() || ".,'’".contains(c)) && !fraction.starts_with(c);
    let groups: Vec<_> = whole.split(is_mark).collect();
    if groups[1..].iter().all(|group| group.len() == 3) { groups.concat() + fraction } else { number.into() }
}

/// A time as seconds (`75.5`), `minutes:seconds` or `hours:minutes:seconds`.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    parse_time(text, false)
}

pub(crate) fn parse_time(text: &str, decimal_commas: bool) -> Result<f64, String> {
    let not_a_time = || format!("{text:?} is not a time in seconds or h:mm:ss");
    if text.ends_with('%') {
        return Err(not_a_time());
    }
    let Some((larger, seconds)) = text.rsplit_once(':') else { return parse_number(text, decimal_commas) };
    let (hours, minutes) = larger.split_once(':').unwrap_or(("0", larger));
    match (hours.parse::<u32>(), minutes.parse::<u32>(), parse_number(seconds, true)) {
        (Ok(hours), Ok(minutes), Ok(seconds)) if (0.0..60.0).contains(&seconds) => {
            Ok(f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
        }
        _ => Err(not_a_time()),
    }
}

/// A channel as a number, or as NIST's letter or a side, which count from 1.
pub(crate) fn parse_channel(text: &str) -> Option<u32> {
    match text.to_ascii_lowercase().as_bytes() {
        b"l" | b"left" => Some(1),
        b"r" | b"right" => Some(2),
        &[letter @ b'a'..=b'h'] => Some(u32::from(letter - b'a') + 1),
        _ => text.strip_suffix(".0").unwrap_or(text).parse::<u16>().ok().map(u32::from),
    }
}

/// Makes a file's channels count from 1: one that mentions channel 0 counts from there.
pub(crate) fn count_from_one<'a>(channels: impl Iterator<Item = &'a mut Option<u32>>) {
    let channels: Vec<&mut u32> = channels.flatten().collect();
    if channels.iter().any(|channel| **channel == 0) {
        channels.into_iter().for_each(|channel| *channel += 1);
    }
}
