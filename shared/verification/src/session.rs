//! The state of one stream: audio and hypotheses in, verdicts out.

mod backlog;
mod cache;
mod config;
mod grid;
mod job;
mod pending;
mod question;
mod target;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use saidso_audio::timeline::Timeline;
use saidso_types::{Failure, Hypothesis, Verdict};

use crate::Scorer;
use backlog::Backlog;
pub use cache::WindowCache;
pub use config::{SessionConfig, SessionLimits};
pub use grid::LONGEST_WAIT_SECONDS;
use grid::{Cell, Grid, LONGEST_WINDOW_SECONDS};
use job::WindowKey;
pub use job::{Completion, Job};
use pending::Pending;
use target::Stream;
use watch::Watch;

/// A gap up to this long is packet loss, and is filled with silence. A longer one ends the utterance.
const LONGEST_FILLED_GAP_SECONDS: f64 = 2.0;
/// Enough for both channels of the latest two cells.
const PRIVATE_CACHE_WINDOWS: usize = 4;

/// What a session's jobs share with it.
struct Setting {
    id: u64,
    scorer: Arc<dyn Scorer>,
    config: SessionConfig,
    grid: Grid,
    cache: Arc<WindowCache>,
}

impl Setting {
    fn key(&self, cell: &Cell, channel: u32) -> WindowKey {
        WindowKey { session: self.id, start: cell.window.start, end: cell.window.end, channel }
    }
}

impl Drop for Setting {
    fn drop(&mut self) {
        self.cache.forget_session(self.id);
    }
}

/// How far a stream has got, in seconds on its clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub audio_end: f64,
    /// A new stream that starts here gives every outstanding answer the same score.
    pub replay_offset: f64,
    /// Every hit whose midpoint is before this time has been reported.
    pub searched_until: f64,
}

/// Takes audio and hypotheses in any order, and gives one verdict a hypothesis.
///
/// It never blocks and runs no inference of its own accord: call
/// [`run_jobs`](Self::run_jobs), or run each [`next_job`](Self::next_job) on any
/// thread and [`complete`](Self::complete) it. Scores depend only on the audio,
/// where its utterances end, and the hypothesis.
pub struct Session {
    setting: Arc<Setting>,
    timeline: Timeline,
    finished: bool,
    pending: Pending,
    watch: Watch,
    backlog: Backlog,
}

impl Session {
    pub fn new(scorer: Arc<dyn Scorer>, config: SessionConfig) -> Result<Self, Failure> {
        Self::with_cache(scorer, config, Arc::new(WindowCache::new(PRIVATE_CACHE_WINDOWS)))
    }

    pub fn with_cache(
        scorer: Arc<dyn Scorer>,
        config: SessionConfig,
        cache: Arc<WindowCache>,
    ) -> Result<Self, Failure> {
        static SESSIONS: AtomicU64 = AtomicU64::new(0);
        config.check()?;
        scorer.description().check_language(&config.language)?;
        let grid = Grid { sample_rate: config.sample_rate };
        let timeline = Timeline::new(config.channels as usize, grid.frames(config.start_offset));
        let id = SESSIONS.fetch_add(1, Ordering::Relaxed);
        let setting = Arc::new(Setting { id, scorer, config, grid, cache });
        let watch = Watch::new(&setting);
        Ok(Self {
            setting,
            timeline,
            finished: false,
            pending: Pending::default(),
            watch,
            backlog: Backlog::default(),
        })
    }

    /// The seconds of audio that a session keeps in order to offer `history`.
    pub fn retained_seconds(history: f64) -> f64 {
        (history + LONGEST_WAIT_SECONDS).max(LONGEST_WINDOW_SECONDS)
    }

    /// Without times, a hypothesis means the utterance that is in progress or about to begin.
    pub fn add(&mut self, hypothesis: Hypothesis) {
        let stream = Stream::new(&self.timeline, &self.setting, false);
        self.pending.add(hypothesis, &self.setting, stream, &mut self.backlog);
        if self.finished {
            self.end_utterance();
        }
    }

    /// Takes interleaved samples at the configured rate.
    pub fn push_audio(&mut self, samples: &[f32]) {
        assert!(!self.finished, "audio cannot follow the end of a stream");
        let SessionConfig { sample_rate, channels, .. } = self.setting.config;
        // A second at a time, so that no window leaves the history before it is queued.
        for second in samples.chunks(sample_rate as usize * channels as usize) {
            self.timeline.push(second);
            self.wake();
        }
    }

    /// Advances the clock over audio that was lost or withheld.
    pub fn push_gap(&mut self, seconds: f64) -> Result<(), Failure> {
        config::check_seconds("gap", seconds)?;
        let grid = self.setting.grid;
        config::check_seconds("stream's clock", grid.seconds(self.timeline.now()) + seconds)?;
        let frames = grid.frames(seconds);
        if seconds <= LONGEST_FILLED_GAP_SECONDS {
            self.push_audio(&vec![0.0; frames as usize * self.setting.config.channels as usize]);
            return Ok(());
        }
        let current = self.timeline.current();
        if current.end > current.start {
            self.pending.bind_untimed(current.start..current.end);
        }
        self.timeline.end_utterance(frames);
        self.wake();
        Ok(())
    }

    /// Ends the wait for following audio. If no audio has come since the last
    /// call, hypotheses without times go to the utterance which that call ended.
    pub fn end_utterance(&mut self) {
        self.timeline.end_utterance(0);
        let now = self.timeline.now();
        self.pending.bind_untimed(self.timeline.last_ended().map_or(now..now, |last| last.start..last.end));
        self.wake();
    }

    /// Says that no more audio will come.
    pub fn finish(&mut self) {
        self.finished = true;
        self.end_utterance();
    }

    /// Stops a stream that will be resumed elsewhere. Hypotheses whose words have
    /// arrived are judged on the audio so far; the rest, and the search, are left undone.
    pub fn suspend(&mut self) {
        self.finished = true;
        self.timeline.end_utterance(0);
        let stream = Stream::new(&self.timeline, &self.setting, true);
        self.pending.abandon_unheard(stream);
        self.pending.wake(&self.setting, stream, &mut self.backlog);
    }

    pub fn next_job(&mut self) -> Option<Job> {
        self.backlog.next_job(&self.setting)
    }

    pub fn complete(&mut self, Completion { key, scores, hits }: Completion) {
        assert_eq!(key.session, self.setting.id, "a job belongs to the session that made it");
        self.backlog.release(key);
        for (number, result) in scores {
            self.pending.record(number, result, &self.setting);
        }
        if let Some(hits) = hits {
            self.watch.record(key, hits, &self.setting);
        }
    }

    /// Runs all the work that is ready, on this thread.
    pub fn run_jobs(&mut self) {
        while let Some(job) = self.next_job() {
            self.complete(job.run());
        }
    }

    /// New verdicts, each with the place of its hypothesis among all that were added.
    pub fn take_verdicts(&mut self) -> Vec<(usize, Verdict)> {
        std::mem::take(&mut self.pending.verdicts)
    }

    /// New hits, accepted or not, each with the place of its term in the watch list.
    /// A watched term that is unusable gets one failed verdict.
    pub fn take_hits(&mut self) -> Vec<(usize, Verdict)> {
        std::mem::take(&mut self.watch.hits)
    }

    /// The number of windows that wait for inference or are in it.
    pub fn backlog(&self) -> usize {
        self.backlog.len()
    }

    /// The number of hypotheses that have no verdict yet.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Whether the stream has finished and all its work is complete.
    pub fn is_done(&self) -> bool {
        self.finished && self.backlog() == 0
    }

    /// The time on the stream's clock.
    pub fn audio_end(&self) -> f64 {
        self.setting.grid.seconds(self.timeline.now())
    }

    /// Counts verdicts and hits as delivered even if they have not been taken.
    pub fn progress(&self) -> Progress {
        let (grid, timeline) = (self.setting.grid, &self.timeline);
        // Hypotheses come late, so a new stream needs the whole history too.
        let oldest = timeline.utterances().next().unwrap_or(timeline.current());
        let history = grid.floor(oldest, timeline.horizon());
        let replay = [self.pending.replay_from(), self.watch.replay_from()].into_iter().flatten();
        Progress {
            audio_end: self.audio_end(),
            replay_offset: grid.seconds(replay.fold(history, Ord::min)),
            searched_until: self.watch.searched_until,
        }
    }

    fn wake(&mut self) {
        let stream = Stream::new(&self.timeline, &self.setting, self.finished);
        self.pending.wake(&self.setting, stream, &mut self.backlog);
        self.watch.wake(&self.setting, stream, &mut self.backlog);
        self.timeline
            .keep_last(self.setting.grid.frames(Self::retained_seconds(self.setting.config.history)));
    }
}

/// Verifies hypotheses about a whole clip on this thread. Verdicts are in the order of the hypotheses.
pub fn verify_clip(
    scorer: Arc<dyn Scorer>,
    config: SessionConfig,
    samples: &[f32],
    hypotheses: impl IntoIterator<Item = Hypothesis>,
) -> Result<Vec<Verdict>, Failure> {
    let mut session = Session::new(scorer, config)?;
    hypotheses.into_iter().for_each(|hypothesis| session.add(hypothesis));
    session.push_audio(samples);
    session.finish();
    session.run_jobs();
    let mut verdicts = session.take_verdicts();
    verdicts.sort_by_key(|(number, _)| *number);
    Ok(verdicts.into_iter().map(|(_, verdict)| verdict).collect())
}
