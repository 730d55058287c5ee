//! Turns a recogniser's output into claims about the right audio.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use saidso_audio::Decoder;
use saidso_formats::{Claimed, Excerpt, Recognised, Term, files_under, read_hypotheses, recording_name};
use saidso_types::{Failure, Hypothesis, Span};

use super::Claim;
use crate::hits::{self, Found, Matcher};
use crate::progress::warn;
use crate::recordings::Recordings;
use crate::report::Origin;

/// In order of preference, since Whisper saves each result in several formats.
const EXTENSIONS: [&str; 6] = ["json", "jsonl", "ctm", "xml", "tsv", "csv"];
/// Words further apart than this are not one phrase.
const LONGEST_PAUSE_SECONDS: f64 = 1.0;
/// Stands for the unknown end of a recording.
const LATEST_SECONDS: f64 = 1e6;

pub(super) fn claims(
    recordings: &Recordings,
    path: &Path,
    terms: &[Term],
    any_channel: bool,
) -> anyhow::Result<Vec<Claim>> {
    let mut matcher = Matcher::new(terms, LONGEST_PAUSE_SECONDS);
    let (mut claims, mut paired, mut unpaired) = (Vec::new(), HashSet::new(), BTreeSet::new());
    let (mut is_one_sided, mut is_timed) = (true, false);
    for file in files(path)? {
        let recognised = match read_hypotheses(&file, terms) {
            Ok(recognised) => recognised,
            Err(error) if file != path => {
                warn(error);
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        // A file that names no recording is about the one that has its own name, and its place in the folder.
        let own_name = recording_name(&file);
        let own_path = file.strip_prefix(path).unwrap_or(&file).with_file_name(&own_name);
        let names = names(&recognised);
        is_one_sided &= matches!(&recognised, Recognised::Words(sides) if sides.iter().all(|side| side.channel == Some(1)));
        let only_audio =
            (recordings.is_one_file && file == path && names.len() <= 1).then(|| &recordings.excerpts[0]);
        let locate = |name: Option<&str>, channel| {
            let name = name.filter(|name| *name != own_name).map_or(own_path.to_string_lossy(), Into::into);
            let found = only_audio.map_or_else(|| recordings.find(&name, channel), Ok);
            found.map(|excerpt| (excerpt, excerpt.id == name)).map_err(|why| format!("{name} {why}"))
        };
        paired.extend(
            names.iter().filter_map(|name| locate(name.as_deref(), None).ok()).map(|found| &found.0.audio),
        );
        paired.extend(only_audio.map(|excerpt| &excerpt.audio));

        for Found { claimed, side } in hits::find(recognised, terms, &mut matcher) {
            let Claimed { recording, language, mut hypothesis, fault, .. } = claimed;
            let (excerpt, by_id) = match locate(recording.as_deref(), hypothesis.channel) {
                Ok(found) => found,
                Err(why) => {
                    unpaired.insert(why);
                    continue;
                }
            };
            paired.insert(&excerpt.audio);
            is_timed |= hypothesis.start.or(hypothesis.end).is_some();
            // Times count from an utterance if its id was used, and otherwise from the recording.
            let part = recordings.part(excerpt).filter(|_| by_id && excerpt.id != excerpt.recording);
            let side = hypothesis.channel.zip(side).filter(|_| part.is_none());
            if part.is_some() || any_channel {
                hypothesis.channel = None;
            }
            let mut claim = place(hypothesis, excerpt, part, side);
            if only_audio.is_some() && claim.origin.side.is_some() {
                claim.origin.recording = recording.unwrap_or(claim.origin.recording);
            }
            let fault = fault.map(|fault| Failure::invalid(fault.to_string()));
            claims.push(Claim { language: language.or(claim.language), fault, ..claim });
        }
    }

    if paired.is_empty() {
        let example = unpaired.first().map_or(String::new(), |why| format!(": {why}"));
        bail!("nothing in {} is about this audio{example}", path.display());
    }
    if let (Some(first), false) = (unpaired.first(), recordings.is_one_file) {
        warn(format!("the hypotheses of {} recordings were left out: {first}", unpaired.len()));
    }
    if claims.is_empty() {
        warn(format!("{} has no hits to verify", path.display()));
    } else if !is_timed {
        warn(format!("no times were found in {}, so each hit may be anywhere in its audio", path.display()));
    }
    if !any_channel && is_one_sided {
        suggest_any_channel(&claims);
    }
    let unheard: Vec<_> =
        recordings.files().into_iter().filter(|file| !paired.contains(&file[0].audio)).collect();
    if let Some(first) = unheard.first() {
        warn(format!(
            "{} audio files have no hypotheses, such as {}",
            unheard.len(),
            first[0].audio.display()
        ));
    }
    Ok(claims)
}

/// Moves a hypothesis about `part` of an excerpt's file onto the file's clock.
pub(super) fn place(
    hypothesis: Hypothesis,
    excerpt: &Excerpt,
    part: Option<Span>,
    side: Option<(u32, String)>,
) -> Claim {
    let (start, end) = match (part, hypothesis.start, hypothesis.end) {
        (None, start, end) => (start, end),
        (Some(part), None, None) => (Some(part.start), Some(part.end.min(LATEST_SECONDS))),
        (Some(part), start, end) => (start.map(|time| time + part.start), end.map(|time| time + part.start)),
    };
    let origin = Origin::of(excerpt);
    Claim {
        origin: Origin { side: side.or(origin.side), ..origin },
        language: excerpt.language.clone(),
        hypothesis: Hypothesis { start, end, channel: hypothesis.channel.or(excerpt.channel), ..hypothesis },
        fault: None,
    }
}

/// A recogniser that heard a call mixed down puts both speakers on its first channel.
fn suggest_any_channel(claims: &[Claim]) {
    let audio =
        claims.iter().find(|claim| claim.hypothesis.channel.is_some()).map(|claim| &claim.origin.audio);
    let is_stereo = |audio: &&PathBuf| {
        audio.is_file() && Decoder::open(audio).is_ok_and(|file| file.format().channels > 1)
    };
    if let Some(audio) = audio.filter(is_stereo) {
        warn(format!(
            "{} has several channels, but the transcript has only the first; if the recogniser heard them mixed, add --any-channel",
            audio.display()
        ));
    }
}

fn files(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut by_name = BTreeMap::new();
    for extension in EXTENSIONS {
        for file in files_under(path, &[extension]) {
            let file = file?;
            by_name.entry(file.with_file_name(recording_name(&file))).or_insert(file);
        }
    }
    ensure!(!by_name.is_empty(), "{} has no files that end in {}", path.display(), EXTENSIONS.join(", "));
    Ok(by_name.into_values().collect())
}

fn names(recognised: &Recognised) -> BTreeSet<Option<String>> {
    match recognised {
        Recognised::Words(utterances) => {
            utterances.iter().map(|utterance| Some(utterance.id.clone())).collect()
        }
        Recognised::Rows(rows) | Recognised::Detections(rows) => {
            rows.iter().map(|row| row.recording.clone()).collect()
        }
    }
}
