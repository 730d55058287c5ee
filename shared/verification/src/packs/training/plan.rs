//! Chooses the keywords and the clips from the labels, before any audio is read.

use std::collections::{BTreeMap, HashMap};

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::{Example, TrainingError};
use crate::packs::vocabulary::{Keyword, key};
use crate::packs::{Random, Recipe};

pub const MOST_KEYWORDS: usize = 200;
/// The few-shot recipe gains little from more clips of a word, and holds them all in memory.
const FEW_SHOT_CLIPS: usize = 20;
const FEW_SHOT_OTHER_CLIPS: usize = 100;
/// On each word, shared among its clips.
const FEW_SHOT_VARIATIONS: usize = 50;
/// Some speech is always no keyword, whatever the clips were.
const LEAST_OTHER_SHARE: f64 = 0.1;
/// An error names this many of the keywords that lack clips.
const SHORTFALLS_LISTED: usize = 10;

/// What is known of a clip without hearing it.
#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    pub text: &'a str,
    pub speaker: Option<&'a str>,
}

#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    pub recipe: Recipe,
    /// Empty means every text. Clips of any other text are other speech.
    pub keywords: Vec<String>,
    /// Also bounds the clips of each other word.
    pub clips_per_keyword: Option<usize>,
    /// For keywords whose prior is not their share of the clips.
    pub priors: Vec<(String, f64)>,
    pub seed: u64,
}

pub struct Plan {
    recipe: Recipe,
    keywords: Vec<String>,
    priors: Vec<f64>,
    clips: Vec<Planned>,
    chosen: Vec<usize>,
    pub(super) seed: u64,
    /// How many pieces of a long clip of other speech are used.
    pub(super) most_pieces: usize,
    /// How many variations on a clip the few-shot recipe encodes.
    pub(super) variations: usize,
    lacks_other_speech: bool,
}

struct Planned {
    keyword: Option<usize>,
    text: String,
    /// Speakers are numbered in a random order.
    speaker: Option<usize>,
}

impl Plan {
    pub fn new(labels: &[Label<'_>], options: &PlanOptions) -> Result<Self, TrainingError> {
        let random = &mut Random::seed_from_u64(options.seed);
        let (keywords, indices) = keywords(labels, &options.keywords)?;
        let mut speakers: Vec<&str> = labels.iter().filter_map(|label| label.speaker).collect();
        speakers.sort_unstable();
        speakers.dedup();
        speakers.shuffle(random);
        let speakers: HashMap<&str, usize> = speakers.into_iter().zip(0..).collect();
        let planned = |label: &Label<'_>| {
            let text = key(label.text);
            Planned {
                keyword: indices.get(&text).copied(),
                speaker: label.speaker.map(|name| speakers[name]),
                text,
            }
        };
        let clips: Vec<Planned> = labels.iter().map(planned).collect();

        let is_few_shot = options.recipe == Recipe::FewShot;
        let most = options.clips_per_keyword.or(is_few_shot.then_some(FEW_SHOT_CLIPS)).unwrap_or(usize::MAX);
        let chosen =
            choose(&clips, most, if is_few_shot { FEW_SHOT_OTHER_CLIPS } else { usize::MAX }, random);
        let counts = count(keywords.len(), chosen.iter().map(|&clip| clips[clip].keyword));
        let usual_clips = counts.iter().sum::<usize>().div_ceil(counts.len()).max(1);
        let plan = Self {
            priors: priors(&indices, &clips, &options.priors)?,
            recipe: options.recipe,
            seed: options.seed,
            most_pieces: if is_few_shot { 2 } else { usize::MAX },
            variations: (FEW_SHOT_VARIATIONS / usual_clips).clamp(5, 20),
            lacks_other_speech: keywords.len() == 1 && counts[0] == chosen.len(),
            keywords,
            clips,
            chosen,
        };
        plan.check(&counts)?;
        Ok(plan)
    }

    pub fn keywords(&self) -> &[String] {
        &self.keywords
    }

    /// The places, among the labels, of the clips to listen to.
    pub fn clips(&self) -> &[usize] {
        &self.chosen
    }

    /// Whether there is one keyword and nothing else, so that its clips, partly backwards, must stand in.
    pub fn lacks_other_speech(&self) -> bool {
        self.lacks_other_speech
    }

    /// How many of the examples each keyword has.
    pub fn count(&self, examples: &[Example]) -> Vec<usize> {
        count(self.keywords.len(), examples.iter().map(|example| example.keyword))
    }

    pub(super) fn said(&self, clip: usize) -> (Option<usize>, &str) {
        (self.clips[clip].keyword, &self.clips[clip].text)
    }

    pub(super) fn speaker(&self, clip: usize) -> Option<usize> {
        self.clips[clip].speaker
    }

    /// The keywords, with no cohorts yet.
    pub(super) fn vocabulary(&self, examples: &[Example]) -> Result<Vec<Keyword>, TrainingError> {
        self.check(&self.count(examples))?;
        if self.keywords.len() == 1 && examples.iter().all(|example| example.keyword.is_some()) {
            return Err(TrainingError::NoOtherSpeech);
        }
        let keyword = |(index, (text, &prior)): (usize, (&String, &f64))| {
            let own = examples.iter().filter(|example| example.keyword == Some(index));
            let heard: Vec<bool> =
                own.filter_map(|example| Some(*example.spelled.get(index)? > 0.0)).collect();
            let is_spelled = 3 * heard.iter().filter(|&&heard| heard).count() > heard.len();
            Keyword { text: text.clone(), prior, cohort: Vec::new(), is_spelled }
        };
        Ok(self.keywords.iter().zip(&self.priors).enumerate().map(keyword).collect())
    }

    fn check(&self, counts: &[usize]) -> Result<(), TrainingError> {
        let fewest = self.recipe.fewest_clips();
        let short = self.keywords.iter().zip(counts).filter(|&(_, &count)| count < fewest);
        let mut short: Vec<String> = short.map(|(text, count)| format!("{text:?} has {count}")).collect();
        if short.len() > SHORTFALLS_LISTED {
            let rest = format!("and {} more have too few", short.len() - SHORTFALLS_LISTED);
            short.splice(SHORTFALLS_LISTED.., [rest]);
        }
        if short.is_empty() {
            return Ok(());
        }
        Err(TrainingError::TooFewClips { recipe: self.recipe.name(), fewest, shortfalls: short.join(", ") })
    }
}

/// The keywords as they were first written, and the index that goes with each one's key.
fn keywords(
    labels: &[Label<'_>],
    asked: &[String],
) -> Result<(Vec<String>, HashMap<String, usize>), TrainingError> {
    let labelled = labels.iter().map(|label| label.text).filter(|_| asked.is_empty());
    let (mut keywords, mut indices) = (Vec::new(), HashMap::new());
    for text in asked.iter().map(String::as_str).chain(labelled) {
        let key = key(text);
        if !key.is_empty() && !indices.contains_key(&key) {
            indices.insert(key, keywords.len());
            keywords.push(text.trim().to_owned());
        }
    }
    match keywords.len() {
        0 => Err(TrainingError::NoKeywords),
        count if count > MOST_KEYWORDS => Err(TrainingError::TooManyKeywords(count)),
        _ => Ok((keywords, indices)),
    }
}

/// At most `most` clips of each text, from as many speakers as there are.
fn choose(clips: &[Planned], most: usize, most_others: usize, random: &mut Random) -> Vec<usize> {
    let mut order: Vec<usize> = (0..clips.len()).collect();
    order.shuffle(random);
    let mut by_text: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
    let mut turns = HashMap::new();
    for clip in order {
        let Planned { text, speaker, .. } = &clips[clip];
        let turn = turns.entry((text, speaker)).or_insert(0);
        *turn += usize::from(speaker.is_some());
        by_text.entry(text).or_default().push(((*turn).max(1), clip));
    }
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for (text, mut group) in by_text {
        group.sort_by_key(|&(turn, _)| turn);
        for (_, clip) in group.into_iter().take(if text.is_empty() { usize::MAX } else { most }) {
            if clips[clip].keyword.is_some() { chosen.push(clip) } else { others.push(clip) }
        }
    }
    others.shuffle(random);
    chosen.extend(others.into_iter().take(most_others));
    chosen.sort_unstable();
    chosen
}

fn count(keywords: usize, said: impl Iterator<Item = Option<usize>>) -> Vec<usize> {
    let mut counts = vec![0; keywords];
    said.flatten().for_each(|keyword| counts[keyword] += 1);
    counts
}

/// What the given priors leave is shared among the rest by their numbers of clips.
fn priors(
    indices: &HashMap<String, usize>,
    clips: &[Planned],
    given: &[(String, f64)],
) -> Result<Vec<f64>, TrainingError> {
    let mut fixed = vec![None; indices.len()];
    for (text, prior) in given {
        fixed[*indices.get(&key(text)).ok_or_else(|| TrainingError::UnknownPrior(text.clone()))?] =
            Some(*prior);
    }
    let left = 1.0 - fixed.iter().flatten().sum::<f64>();
    if !(left > 0.0 && fixed.iter().flatten().all(|&prior| prior > 0.0)) {
        return Err(TrainingError::ImpossiblePriors);
    }
    let counts = count(indices.len(), clips.iter().map(|clip| clip.keyword));
    let free: usize =
        counts.iter().zip(&fixed).filter(|(_, prior)| prior.is_none()).map(|(count, _)| count).sum();
    let others = clips.len() - counts.iter().sum::<usize>();
    let total = ((free + others) as f64).max(free as f64 / (1.0 - LEAST_OTHER_SHARE));
    Ok(fixed.iter().zip(counts).map(|(prior, count)| prior.unwrap_or(left * count as f64 / total)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels() -> Vec<Label<'static>> {
        let speakers = ["a", "a", "a", "a", "a", "a", "b", "c", "d", "e"];
        let of = |text| speakers.map(|speaker| Label { text, speaker: Some(speaker) });
        [of("Go"), of("go!"), of("stop"), of("cat")].concat()
    }

    fn options(priors: &[(&str, f64)]) -> PlanOptions {
        let priors = priors.iter().map(|&(text, prior)| (text.to_owned(), prior)).collect();
        PlanOptions { keywords: vec!["go".into(), "stop".into()], priors, ..PlanOptions::default() }
    }

    #[test]
    fn a_few_clips_come_from_as_many_speakers() {
        let labels = labels();
        let plan = Plan::new(&labels, &PlanOptions { clips_per_keyword: Some(5), ..options(&[]) }).unwrap();
        assert_eq!(plan.clips().len(), 15);
        for group in plan.clips().chunks(5) {
            let speakers: std::collections::HashSet<_> =
                group.iter().map(|&clip| labels[clip].speaker).collect();
            assert_eq!(speakers.len(), 5);
        }
    }

    #[test]
    fn priors_follow_the_clips_unless_they_are_given() {
        assert_eq!(Plan::new(&labels(), &options(&[])).unwrap().priors, [0.5, 0.25]);
        assert_eq!(Plan::new(&labels(), &options(&[("GO", 0.2)])).unwrap().priors, [0.2, 0.4]);
        for given in [&[("cat", 0.1)][..], &[("go", 0.0)], &[("go", f64::NAN)], &[("go", 0.5), ("stop", 0.5)]]
        {
            assert!(Plan::new(&labels(), &options(given)).is_err(), "{given:?}");
        }
    }
}
