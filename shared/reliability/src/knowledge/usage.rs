//! How common each word is in writing.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

const NATS_PER_CENTIBEL: f32 = std::f32::consts::LN_10 / 100.0;
/// About the hundred commonest words lie above this.
const FUNCTION_WORD_LOG_FREQUENCY: f32 = -7.0;

#[derive(Clone, Copy)]
pub struct Usage {
    /// The natural log of the word's share of written English.
    pub log_frequency: f32,
    /// How late a recogniser's subword vocabulary came to spell the word, in lower case.
    pub token_rarity: f32,
    /// The same with a capital. Names are rarer without one.
    pub capital_token_rarity: f32,
}

impl Usage {
    pub const UNKNOWN: Self =
        Self { log_frequency: -18.0, token_rarity: 2000.0, capital_token_rarity: 2000.0 };

    /// Words that often start a sentence are also commoner with a capital, but are not rare without one.
    pub fn is_name(self) -> bool {
        self.token_rarity > 200.0 && self.capital_token_rarity < self.token_rarity / 2.0
    }

    pub fn is_function_word(self) -> bool {
        self.log_frequency > FUNCTION_WORD_LOG_FREQUENCY
    }
}

const TABLE: &str = include_str!("../../data/usage.tsv");

static USAGE: LazyLock<HashMap<&str, Usage, RandomState>> = LazyLock::new(|| {
    let entry = |(word, cells)| {
        let mut numbers = super::numbers(cells);
        let log_frequency = -NATS_PER_CENTIBEL * numbers.next()?;
        Some((
            word,
            Usage { log_frequency, token_rarity: numbers.next()?, capital_token_rarity: numbers.next()? },
        ))
    };
    // Every command waits for this, and growing the map would take much of the wait.
    let rows = TABLE.bytes().filter(|&byte| byte == b'\n').count();
    let mut usage = HashMap::with_capacity_and_hasher(rows, RandomState::default());
    usage.extend(super::rows(TABLE).filter_map(entry));
    usage
});

pub fn find(word: &str) -> Option<(&'static str, Usage)> {
    USAGE.get_key_value(word).map(|(&word, &usage)| (word, usage))
}

pub fn of(word: &str) -> Usage {
    find(word).map_or(Usage::UNKNOWN, |(_, usage)| usage)
}
