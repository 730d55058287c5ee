//! The audio that a command was given.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use saidso_formats::{Excerpt, read_corpus, recording_name};
use saidso_types::Span;
use unicode_normalization::UnicodeNormalization;

use crate::progress::warn;

pub struct Recordings {
    pub excerpts: Vec<Excerpt>,
    /// The user named one audio file, so a fault in it ends the run.
    pub is_one_file: bool,
    /// The excerpts of each file.
    by_path: HashMap<PathBuf, Vec<usize>>,
    /// The first excerpt of each file and channel under each name that it goes by.
    by_name: HashMap<String, Vec<usize>>,
    /// The same, under each file's [`folded`] name.
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl Recordings {
    /// Entries that cannot be used are reported and left out, as long as some can.
    pub fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut excerpts = Vec::new();
        for path in paths {
            match read_corpus(path) {
                Ok(corpus) => {
                    corpus.problems.iter().for_each(warn);
                    excerpts.extend(corpus.excerpts);
                }
                Err(error) if paths.len() > 1 => warn(error),
                Err(error) => return Err(error.into()),
            }
        }
        anyhow::ensure!(!excerpts.is_empty(), "there is no audio to work on");
        let is_one_file = matches!((paths, &excerpts[..]), ([path], [only]) if *path == only.audio);

        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        for (index, excerpt) in excerpts.iter().enumerate() {
            by_path.entry(excerpt.audio.clone()).or_default().push(index);
        }
        let by_name = index_by(&excerpts, |Excerpt { id, recording, audio, .. }| {
            [id.clone(), recording.clone(), recording_name(audio), audio.to_string_lossy().into()]
        });
        let by_folded_name = index_by(&excerpts, |excerpt| [folded(&recording_name(&excerpt.audio))]);
        Ok(Self { excerpts, is_one_file, by_path, by_name, by_folded_name })
    }

    /// Each file's excerpts, in the order in which the files were named.
    pub fn files(&self) -> Vec<Vec<&Excerpt>> {
        let mut files: Vec<_> = self.by_path.values().collect();
        files.sort();
        files.into_iter().map(|file| file.iter().map(|&index| &self.excerpts[index]).collect()).collect()
    }

    /// `None` where the excerpt is its whole file.
    pub fn part(&self, excerpt: &Excerpt) -> Option<Span> {
        let is_part =
            excerpt.offset > 0.0 || excerpt.id != excerpt.recording || self.by_path[&excerpt.audio].len() > 1;
        (is_part && (excerpt.offset > 0.0 || excerpt.duration.is_some())).then(|| excerpt.span())
    }

    /// The excerpt that a transcript means by an utterance's id, a recording's id, or a file's name or path.
    pub fn find(&self, name: &str, channel: Option<u32>) -> Result<&Excerpt, &'static str> {
        let path = &PathBuf::from(name.replace('\\', "/"));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let names = [name, &path.with_extension("").to_string_lossy(), &file_name, &recording_name(path)]
            .map(String::from);
        let exact = names.iter().find_map(|name| self.by_name.get(name));
        let found = exact.or_else(|| names.iter().find_map(|name| self.by_folded_name.get(&folded(name))));
        let found = found.ok_or("is not among the audio")?;
        let mut found: Vec<_> = found.iter().map(|&index| &self.excerpts[index]).collect();
        if found.iter().any(|excerpt| excerpt.channel.is_some() && excerpt.channel == channel) {
            found.retain(|excerpt| excerpt.channel == channel);
        }
        match found.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other.audio == first.audio) => Ok(first),
            _ => Err("could mean more than one audio file"),
        }
    }
}

fn index_by<const N: usize>(
    excerpts: &[Excerpt],
    names: impl Fn(&Excerpt) -> [String; N],
) -> HashMap<String, Vec<usize>> {
    let (mut index, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    for (place, excerpt) in excerpts.iter().enumerate() {
        for name in names(excerpt) {
            if seen.insert((name.clone(), &excerpt.audio, excerpt.channel)) {
                index.entry(name).or_default().push(place);
            }
        }
    }
    index
}

/// A file's name without what Windows and macOS disregard in it: case, and how accents are encoded.
fn folded(name: &str) -> String {
    name.nfkc().collect::<String>().to_lowercase()
}
