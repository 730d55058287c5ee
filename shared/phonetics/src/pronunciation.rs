//! A sequence of phones with its stress pattern.

use std::fmt;
use std::str::FromStr;

use crate::{Phone, UnknownPhone};

/// Phones and stresses, written as CMUdict writes them: `K AH0 M P Y UW1 T ER0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pronunciation {
    phones: Vec<Phone>,
    stresses: Vec<u8>,
}

impl Pronunciation {
    pub fn phones(&self) -> &[Phone] {
        &self.phones
    }

    /// One entry a vowel: 0 unstressed, 1 primary, 2 secondary.
    pub fn stresses(&self) -> &[u8] {
        &self.stresses
    }

    pub fn syllables(&self) -> usize {
        self.stresses.len()
    }

    /// This pronunciation followed by `next`.
    #[must_use]
    pub fn then(mut self, next: &Self) -> Self {
        self.phones.extend(&next.phones);
        self.stresses.extend(&next.stresses);
        self
    }
}

/// Collects phones, each with a stress that counts only for vowels.
impl FromIterator<(Phone, u8)> for Pronunciation {
    fn from_iter<I: IntoIterator<Item = (Phone, u8)>>(sounds: I) -> Self {
        let mut pronunciation = Self::default();
        for (phone, stress) in sounds {
            pronunciation.phones.push(phone);
            if phone.is_vowel() {
                pronunciation.stresses.push(stress);
            }
        }
        pronunciation
    }
}

impl FromStr for Pronunciation {
    type Err = UnknownPhone;

    /// Stress digits are optional; with none, the first vowel takes the stress.
    fn from_str(text: &str) -> Result<Self, UnknownPhone> {
        let parse = |sound: &str| match sound.strip_suffix(['0', '1', '2']) {
            Some(name) => Ok((name.parse()?, sound.as_bytes()[name.len()] - b'0')),
            None => Ok((sound.parse()?, 0)),
        };
        let mut pronunciation: Self = text.split_whitespace().map(parse).collect::<Result<_, _>>()?;
        if let Some(first) = pronunciation.stresses.first_mut()
            && !text.contains(['0', '1', '2'])
        {
            *first = 1;
        }
        Ok(pronunciation)
    }
}

impl fmt::Display for Pronunciation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut stresses = self.stresses.iter();
        for (position, phone) in self.phones.iter().enumerate() {
            write!(f, "{}{phone}", if position == 0 { "" } else { " " })?;
            if let Some(stress) = phone.is_vowel().then(|| stresses.next()).flatten() {
                write!(f, "{stress}")?;
            }
        }
        Ok(())
    }
}
