//! Chinese by its sound, which also makes simplified and traditional characters match.

use std::collections::HashMap;

use pinyin::{Pinyin, ToPinyin};
use saidso_phonetics::Phone;
use saidso_whisper::Vocabulary;

use super::lattice::Lattice;

/// The log penalty for each syllable in another tone. Small models often mishear tones.
const OTHER_TONE: f32 = -1.5;
const LONGEST_TOKEN: usize = 4;

/// The nearest English phones, longer spellings first.
const INITIALS: &str = "zh=JH,ch=CH,sh=SH,b=B,p=P,m=M,f=F,d=D,t=T,n=N,l=L,g=G,k=K,h=HH,j=JH,q=CH,x=SH,r=R,z=Z,\
    c=T S,s=S,yi=,yu=,y=,wu=,w=";
const FINALS: &str = "a=AA,o=AO,e=AH,ê=EH,ai=AY,ei=EY,ao=AW,ou=OW,an=AE N,en=AH N,ang=AA NG,eng=AH NG,ong=OW NG,\
    er=AA R,i=IY,ia=Y AA,ie=Y EH,iao=Y AW,iu=Y OW,iou=Y OW,io=Y OW,ian=Y EH N,in=IH N,iang=Y AA NG,ing=IH NG,\
    iong=Y OW NG,u=UW,ua=W AA,uo=W AO,uai=W AY,ui=W EY,uei=W EY,uan=W AA N,un=W AH N,uen=W AH N,uang=W AA NG,\
    ueng=W AH NG,ü=IY,üe=W EH,üan=W EH N,ün=IH N";

fn syllable(character: char) -> Option<Pinyin> {
    let numeral = character.to_digit(10).and_then(|digit| "零一二三四五六七八九".chars().nth(digit as usize));
    numeral.unwrap_or(character).to_pinyin()
}

/// A character in English phones, close enough for the phone head. Empty if it is not Chinese.
pub(super) fn phones(character: char) -> Vec<Vec<Phone>> {
    syllable(character).and_then(|syllable| syllable_phones(syllable.plain())).into_iter().collect()
}

fn syllable_phones(syllable: &str) -> Option<Vec<Phone>> {
    let pairs = |table: &'static str| table.split(',').filter_map(|pair| pair.split_once('='));
    let (initial, onset) =
        pairs(INITIALS).find(|(initial, _)| syllable.starts_with(initial)).unwrap_or_default();
    let rest = &syllable[initial.len()..];
    let (onset, rhyme) = match (initial, rest.strip_prefix('u')) {
        ("yi", _) => ("Y", format!("i{rest}")),
        ("y", _) => (onset, format!("i{rest}")),
        ("yu", _) => ("Y", format!("ü{rest}")),
        ("w" | "wu", _) => (onset, format!("u{rest}")),
        ("j" | "q" | "x", Some(tail)) => (onset, format!("ü{tail}")),
        _ => (onset, rest.to_owned()),
    };
    let nucleus = match (initial, rest) {
        ("zh" | "ch" | "sh" | "r", "i") => "ER",
        ("z" | "c" | "s", "i") => "AH",
        _ => pairs(FINALS).find(|(spelling, _)| *spelling == rhyme)?.1,
    };
    let glide_is_in_onset = matches!(initial, "j" | "q" | "x");
    let nucleus = if glide_is_in_onset { nucleus.trim_start_matches("Y ") } else { nucleus };
    onset.split_whitespace().chain(nucleus.split(' ')).map(|name| name.parse().ok()).collect()
}

/// What Whisper may write for a run of syllables.
pub(super) struct Homophones {
    /// Whole tokens, by their syllables without tones.
    tokens: HashMap<Vec<&'static str>, Vec<String>>,
    /// Every character, by its syllable with the tone. Rare ones take several tokens.
    characters: HashMap<&'static str, Vec<char>>,
}

impl Homophones {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let (mut tokens, mut characters) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for text in vocabulary.tokens().filter_map(|token| str::from_utf8(vocabulary.bytes(token)).ok()) {
            let syllables: Option<Vec<_>> =
                text.chars().map(|symbol| Some(syllable(symbol)?.plain())).collect();
            if let Some(syllables) = syllables {
                tokens.entry(syllables).or_default().push(text.to_owned());
            }
        }
        for character in '\u{4e00}'..='\u{9fa5}' {
            if let Some(syllable) = syllable(character) {
                characters.entry(syllable.with_tone()).or_default().push(character);
            }
        }
        Self { tokens, characters }
    }

    /// Adds everything that sounds like `text`.
    pub fn spell(&self, text: &str, lattice: &mut Lattice<'_>) {
        let characters: Vec<char> = text.chars().filter(|symbol| symbol.is_alphanumeric()).collect();
        let states = lattice.chain(characters.len());
        for (first, &character) in characters.iter().enumerate() {
            lattice.add(states[first], states[first + 1], &character.to_string(), 0.0);
            let syllables: Vec<Pinyin> =
                characters[first..].iter().map_while(|&c| syllable(c)).take(LONGEST_TOKEN).collect();
            for same in
                syllables.first().and_then(|one| self.characters.get(one.with_tone())).into_iter().flatten()
            {
                lattice.add(states[first], states[first + 1], &same.to_string(), 0.0);
            }
            for length in 1..=syllables.len() {
                let key: Vec<&str> = syllables[..length].iter().map(|one| one.plain()).collect();
                for token in self.tokens.get(&key).into_iter().flatten() {
                    let pairs = token.chars().filter_map(syllable).zip(&syllables);
                    let other_tones =
                        pairs.filter(|(written, said)| written.with_tone() != said.with_tone()).count();
                    lattice.add(
                        states[first],
                        states[first + length],
                        token,
                        OTHER_TONE * other_tones as f32,
                    );
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(character: char) -> String {
        phones(character).concat().iter().map(|phone| phone.name()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn syllables_become_their_nearest_english_phones() {
        let cases = [
            ('中', "JH OW NG"),
            ('國', "G W AO"),
            ('国', "G W AO"),
            ('是', "SH ER"),
            ('月', "Y W EH"),
            ('小', "SH AW"),
            ('3', "S AE N"),
            ('a', ""),
        ];
        for (character, expected) in cases {
            assert_eq!(names(character), expected, "{character}");
        }
    }

    #[test]
    fn all_but_a_few_interjections_can_be_said() {
        let unsaid = ('\u{4e00}'..='\u{9fa5}').filter(|&c| syllable(c).is_some() && phones(c).is_empty());
        assert!(unsaid.clone().count() < 10, "{}", String::from_iter(unsaid));
    }
}
