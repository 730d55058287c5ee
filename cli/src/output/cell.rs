use serde_json::json;

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    Integer(i64),
    Number { value: f64, decimals: usize },
    List(Vec<String>),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// Empty unless it is finite.
    pub fn number(value: f64, decimals: usize) -> Self {
        if value.is_finite() { Self::Number { value, decimals } } else { Self::Empty }
    }

    pub fn optional_number(value: Option<f64>, decimals: usize) -> Self {
        value.map_or(Self::Empty, |value| Self::number(value, decimals))
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Number { .. })
    }

    /// On one line, and with nothing that a terminal would obey.
    pub(super) fn to_plain(&self) -> String {
        let one_line = |text: &str| printable(text).replace('\n', " ");
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => one_line(text),
            Self::Integer(value) => value.to_string(),
            Self::Number { value, decimals } => format!("{value:.decimals$}"),
            Self::List(items) => one_line(&items.join(" | ")),
        }
    }

    pub(super) fn to_spreadsheet(&self) -> String {
        if self.is_numeric() { self.to_plain() } else { saidso_formats::guard_cell(&self.to_plain()).into() }
    }

    pub(super) fn to_json(&self) -> String {
        match self {
            Self::Empty => "null".into(),
            Self::Text(text) => json!(text).to_string(),
            Self::Integer(_) | Self::Number { .. } => self.to_plain(),
            Self::List(items) => json!(items).to_string(),
        }
    }
}

/// Replaces control characters other than line feeds, which a terminal would obey.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' => c,
        _ if !c.is_control() => c,
        _ if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(shown).collect()
}
