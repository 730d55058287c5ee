//! Judges one recording at a time, in this process or on a server, for `verify` and `search`.

mod feed;
mod local;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;
use saidso_audio::AudioError;
use saidso_service::client::ClientArgs;
use saidso_types::{Failure, Hypothesis, Span, Verdict};
use saidso_verification::{Scorer, Session, SessionConfig};
use saidso_verifier_svc::client::RemoteVerifier;

use self::feed::{Feed, RawAudioArgs};
use crate::parallel::ThreadArgs;
use crate::progress;
use crate::scorer::ScorerArgs;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("local").args(["calibration", "pack"]).multiple(true).conflicts_with("server")))]
pub struct VerifierArgs {
    /// Listen only to this channel, counted from 1, where a hypothesis names none [default: the best of all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    channel: Option<u32>,

    /// The language of the audio, where a list or manifest names none
    #[arg(long, default_value = "en", value_name = "CODE")]
    pub language: String,

    /// The share of hypotheses that you expect to be true
    #[arg(long, default_value_t = 0.5, value_name = "P", value_parser = parse_prior)]
    prior: f64,

    /// The least probability that is accepted
    #[arg(long, default_value_t = 0.5, value_name = "P", value_parser = parse_threshold)]
    pub threshold: f64,

    /// Also show the words heard around each term. They can hold card numbers and the like
    #[arg(long)]
    include_heard: bool,

    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    scorer: ScorerArgs,

    #[command(flatten)]
    raw: RawAudioArgs,

    #[command(flatten)]
    client: ClientArgs,
}

fn parse_prior(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&prior| 0.0 < prior && prior < 1.0).ok_or("it must be above 0 and below 1")
}

fn parse_threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|threshold| (0.0..=1.0).contains(threshold)).ok_or("it must be from 0 to 1")
}

/// What is asked about one recording.
#[derive(Default)]
pub struct Questions {
    pub language: Option<String>,
    pub hypotheses: Vec<Hypothesis>,
    pub watch: Vec<Hypothesis>,
    /// The only parts to search, if there are any.
    pub regions: Vec<Span>,
    /// The channels name the sides of a call, which a mono file has mixed or been split from.
    pub channels_are_sides: bool,
}

pub struct Answers {
    /// One for each hypothesis.
    pub verdicts: Vec<Verdict>,
    pub fault: Option<Fault>,
}

/// What kept a recording from being judged.
pub enum Fault {
    Unusable(Failure),
    /// The audio before the damage was judged.
    Damaged(Failure),
}

pub struct Verifier<'a> {
    args: &'a VerifierArgs,
    engine: Engine,
    pub threads: usize,
    /// The recordings that share the threads.
    unfinished: AtomicUsize,
    pub progress: ProgressBar,
}

enum Engine {
    Local(Arc<dyn Scorer>),
    Remote(RemoteVerifier),
}

impl VerifierArgs {
    pub fn open(&self, recording_count: usize) -> anyhow::Result<Verifier<'_>> {
        let engine = match RemoteVerifier::connect(&self.client)? {
            Some(server) => Engine::Remote(server),
            None => Engine::Local(self.scorer.open()?),
        };
        Ok(Verifier {
            args: self,
            engine,
            threads: self.threads.count(),
            unfinished: recording_count.into(),
            progress: progress::bar(recording_count, "recordings"),
        })
    }
}

pub fn failed(hypothesis: &Hypothesis, failure: Failure) -> Verdict {
    let Hypothesis { id, term, channel, .. } = hypothesis;
    Verdict { id: id.clone(), term: term.clone(), channel: channel.unwrap_or(0), outcome: Err(failure) }
}

impl Verifier<'_> {
    /// A fault of the recording is part of the answers. An error means that the run cannot go on.
    ///
    /// `on_hit` gets each hit, accepted or not, as it is decided, with the place of its term in the watch list.
    pub fn judge(
        &self,
        audio: &Path,
        questions: Questions,
        on_hit: impl FnMut(usize, Verdict) -> anyhow::Result<()>,
    ) -> anyhow::Result<Answers> {
        let answers = self.answer(audio, questions, on_hit);
        self.unfinished.fetch_sub(1, Ordering::Relaxed);
        self.progress.inc(1);
        answers
    }

    fn answer(
        &self,
        audio: &Path,
        questions: Questions,
        on_hit: impl FnMut(usize, Verdict) -> anyhow::Result<()>,
    ) -> anyhow::Result<Answers> {
        let Questions { language, mut hypotheses, mut watch, regions, channels_are_sides } = questions;
        let named = |cause: &dyn std::fmt::Display| Failure::invalid(format!("{}: {cause}", audio.display()));
        let refused = |hypotheses: &[Hypothesis], fault: Failure| Answers {
            verdicts: hypotheses.iter().map(|hypothesis| failed(hypothesis, fault.clone())).collect(),
            fault: Some(Fault::Unusable(fault)),
        };
        let decoder = match self.args.raw.open(audio) {
            Ok(decoder) => decoder,
            Err(error @ AudioError::UnknownContainer) => {
                let cause = format!("{error}; for bare samples, give --encoding and --sample-rate");
                return Ok(refused(&hypotheses, named(&cause)));
            }
            Err(error) => return Ok(refused(&hypotheses, named(&error))),
        };
        let format = decoder.format();
        if channels_are_sides && format.channels == 1 {
            hypotheses.iter_mut().chain(&mut watch).for_each(|hypothesis| hypothesis.channel = None);
        }
        // A pipe is read to its end, so that its writer does not fail.
        let last_needed = match &regions[..] {
            _ if !audio.is_file() => f64::INFINITY,
            [] if !watch.is_empty() => f64::INFINITY,
            [] => hypotheses.iter().map(audio_needed).fold(0.0, f64::max),
            regions => regions.iter().map(|region| region.end).fold(0.0, f64::max),
        };
        let config = SessionConfig {
            channel: self.args.channel,
            language: language.unwrap_or_else(|| self.args.language.clone()),
            prior: self.args.prior,
            threshold: self.args.threshold,
            include_heard: self.args.include_heard,
            watch,
            ..SessionConfig::new(format.sample_rate, format.channels)
        };

        let mut feed = Feed::new(decoder, last_needed, regions, &self.progress);
        let threads = || self.threads / self.unfinished.load(Ordering::Relaxed);
        let judged = match &self.engine {
            Engine::Local(scorer) => {
                Session::new(scorer.clone(), config).map_err(Into::into).and_then(|mut session| {
                    hypotheses.iter().for_each(|hypothesis| session.add(hypothesis.clone()));
                    local::judge(session, &mut feed, threads, on_hit)
                })
            }
            Engine::Remote(server) => {
                let model = self.args.scorer.model.as_deref().unwrap_or_default();
                server.verify(model, config, &mut feed, &hypotheses, on_hit)
            }
        };
        let mut verdicts = match judged {
            Ok(verdicts) => verdicts,
            Err(error) => return Ok(refused(&hypotheses, named(&error.downcast::<Failure>()?))),
        };
        let fault = feed.into_fault().map(|(error, intact_seconds)| {
            let fault = named(&error);
            for (verdict, hypothesis) in verdicts.iter_mut().zip(&hypotheses) {
                if audio_needed(hypothesis) > intact_seconds {
                    *verdict = failed(hypothesis, fault.clone());
                }
            }
            Fault::Damaged(fault)
        });
        Ok(Answers { verdicts, fault })
    }
}

/// The time after which no audio can change the verdict.
fn audio_needed(hypothesis: &Hypothesis) -> f64 {
    let longest_window = Session::retained_seconds(0.0);
    hypothesis.end.or(hypothesis.start).map_or(f64::INFINITY, |end| end.max(0.0) + longest_window)
}
