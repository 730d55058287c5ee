//! English text normalisation, pronunciations and sound-alike words.
//!
//! Written text becomes spoken words through [`readings`], and spoken words become phones through
//! [`pronounce`]. The [`Lexicon`] goes the other way, from phones to the words that sound like them.
//!
//! ```
//! use saidso_phonetics::{Lexicon, pronounce, readings};
//!
//! assert_eq!(readings("$43,000.")[0], "forty three thousand dollars");
//! let phones = pronounce("Flour")?.phones();
//! assert!(Lexicon::english().homophones(&phones).iter().any(|word| word.text() == "flower"));
//! # Ok::<(), saidso_phonetics::PronounceError>(())
//! ```

mod distance;
mod guess;
mod lexicon;
mod phone;
mod pronounce;
mod pronunciation;
mod text;

pub use distance::{edit_distance, edit_distances_to_prefixes, weighted_distance};
pub use lexicon::{Edit, Lexicon, Neighbour, Word};
pub use phone::{BroadClass, Phone, UnknownPhone};
pub use pronounce::{PronounceError, Source, Spoken, SpokenWord, pronounce, pronounce_word};
pub use pronunciation::Pronunciation;
pub use text::{fold, is_number_word, readings, written_numbers};
