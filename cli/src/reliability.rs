//! What `train reliability` and `evaluate reliability` share: their data, and how to learn from it.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use indicatif::ProgressBar;
use saidso_reliability::evaluation::{Table, Value};
use saidso_reliability::{
    Domain, FeatureSet, Learner, Measurements, PaperOptions, Recipe, Speech, Transcripts, corpus_files,
    read_table,
};

use crate::output::{Cell, Format, Rows};
use crate::parallel::ThreadArgs;
use crate::progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Data (each source is one corpus; they may be combined)")]
#[command(group = clap::ArgGroup::new("source").required(true).multiple(true).args(["table", "reference", "corpus"]))]
pub struct DataArgs {
    /// What people said: Kaldi text, STM, CTM or a NeMo manifest
    #[arg(long, value_name = "FILE", requires = "recognised")]
    reference: Option<PathBuf>,

    /// What each recogniser wrote for the same recordings
    #[arg(long, alias = "recognized", value_name = "FILE", num_args = 1.., requires = "reference")]
    recognised: Vec<PathBuf>,

    /// A folder with ref.txt or ref.stm, and one file for each recogniser
    #[arg(long, value_name = "FOLDER", num_args = 1..)]
    corpus: Vec<PathBuf>,

    /// Counts, in the columns term, occurrences, misses, false_alarms and optionally fold
    #[arg(long, value_name = "FILE", num_args = 1..)]
    table: Vec<PathBuf>,
}

pub struct Data {
    pub transcripts: Vec<Transcripts>,
    /// Those of the transcripts, then the tables.
    pub measurements: Vec<Measurements>,
}

impl DataArgs {
    pub fn read(&self) -> Result<Data> {
        let mut sources =
            self.corpus.iter().map(|folder| corpus_files(folder)).collect::<Result<Vec<_>, _>>()?;
        sources.extend(self.reference.clone().map(|reference| (reference, self.recognised.clone())));
        let read = |(reference, recognised): &(PathBuf, Vec<PathBuf>)| {
            with_progress(|progress| Transcripts::read(reference, recognised, progress))
        };
        let transcripts = sources.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        for recogniser in transcripts.iter().flat_map(Transcripts::recognisers) {
            let (path, missing, strays) = (recogniser.path.display(), recogniser.missing, recogniser.strays);
            if missing > 0 {
                progress::warn(format!(
                    "{path} lacks {missing} of the reference's segments, which are left out"
                ));
            }
            if strays > 0 {
                progress::warn(format!(
                    "{path} has {strays} utterances that the reference lacks, which are left out"
                ));
            }
        }
        let measured = transcripts.iter().map(|transcripts| Ok(transcripts.measure()));
        let measurements =
            measured.chain(self.table.iter().map(|path| read_table(path))).collect::<Result<_, _>>()?;
        Ok(Data { transcripts, measurements })
    }
}

impl Data {
    pub fn corpora(&self) -> Vec<&Measurements> {
        self.measurements.iter().collect()
    }

    pub fn word_error_rates(&self) -> Table {
        let row = |recogniser: &saidso_reliability::Recogniser| {
            let errors = recogniser.errors;
            let counts = [errors.reference_words, errors.substitutions, errors.deletions, errors.insertions];
            let numbers = counts.map(|count| Value::Number(count as f64, 0));
            [
                &[Value::Text(recogniser.path.display().to_string())],
                &numbers[..],
                &[Value::Number(100.0 * errors.rate(), 2)],
            ]
            .concat()
        };
        Table {
            title: "Word errors as written, ignoring only case and punctuation".into(),
            columns: vec!["recognised", "words", "substituted", "deleted", "inserted", "WER %"],
            rows: self.transcripts.iter().flat_map(Transcripts::recognisers).map(row).collect(),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct LearningArgs {
    /// Plain text from your field, other than the reference, for the boosted learner
    #[arg(long, value_name = "FILE")]
    domain_text: Option<PathBuf>,

    /// All but boosted are from Harati and Picone (2013); ensemble combines them [default: boosted]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Learner::NAMES).try_map(|name| name.parse::<Learner>()))]
    learner: Option<Learner>,

    /// For acoustic neighbours: a manifest X.jsonl, beside its alignments X.words.ctm and X.phones.ctm
    #[arg(long, value_name = "MANIFEST")]
    speech: Option<PathBuf>,

    /// How the linear, net and forest learners select features [default: all]
    #[arg(long, value_name = "SET", value_parser = PossibleValuesParser::new(FeatureSet::names()).try_map(|name| name.parse::<FeatureSet>()))]
    features: Option<FeatureSet>,

    /// How many neighbours the phonetic and acoustic learners average, or 0 for all [default: 30]
    #[arg(long, value_name = "N")]
    neighbours: Option<usize>,

    /// The acoustic learner's vectors: 1, 2 or 3, for 118, 196 or 391 dimensions [default: 1]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=3))]
    segmentation: Option<usize>,

    /// The acoustic learner's clusters for each word [default: 2]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=30))]
    clusters: Option<usize>,

    #[command(flatten)]
    threads: ThreadArgs,
}

pub struct Learning {
    learner: Learner,
    paper: PaperOptions,
    domain: Option<Domain>,
    pub speech: Option<Speech>,
}

impl LearningArgs {
    /// `for_tables` says that the speech has a use besides the learner.
    pub fn prepare(&self, for_tables: bool) -> Result<Learning> {
        use Learner::{Acoustic, Boosted, Ensemble, Forest, Linear, Net, Phonetic};
        let learner = self.learner.unwrap_or_default();
        let options: [(&str, bool, &[Learner]); 6] = [
            ("domain-text", self.domain_text.is_some(), &[Boosted]),
            ("speech", self.speech.is_some() && !for_tables, &[Acoustic, Ensemble]),
            ("features", self.features.is_some(), &[Linear, Net, Forest]),
            ("neighbours", self.neighbours.is_some(), &[Phonetic, Acoustic]),
            ("segmentation", self.segmentation.is_some(), &[Acoustic]),
            ("clusters", self.clusters.is_some(), &[Acoustic]),
        ];
        for (option, is_given, learners) in options {
            let names: Vec<String> = learners.iter().map(Learner::to_string).collect();
            ensure!(
                !is_given || learners.contains(&learner),
                "--{option} needs --learner {}",
                names.join(" or ")
            );
        }
        ensure!(learner != Acoustic || self.speech.is_some(), "--learner acoustic needs --speech");
        if (learner == Ensemble || for_tables) && self.speech.is_none() {
            progress::warn("without --speech, the paper's acoustic machines are left out");
        }
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.count()).build_global()?;
        let &Self { features, neighbours, segmentation, clusters, .. } = self;
        let read_speech = |manifest| with_progress(|progress| Speech::read(manifest, progress));
        Ok(Learning {
            learner,
            paper: PaperOptions { features, neighbours, segmentation, clusters },
            domain: self.domain_text.as_deref().map(Domain::read).transpose()?,
            speech: self.speech.as_deref().map(read_speech).transpose()?,
        })
    }
}

impl Learning {
    pub fn recipe(&self) -> Recipe<'_> {
        Recipe {
            learner: self.learner,
            paper: self.paper,
            domain: self.domain.as_ref(),
            speech: self.speech.as_ref(),
        }
    }
}

/// Draws a bar for each stage of `work`.
pub fn with_progress<T>(work: impl FnOnce(saidso_reliability::Progress) -> T) -> T {
    let current: Mutex<Option<ProgressBar>> = Mutex::new(None);
    work(&|stage, done, total| {
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|_| done == 0);
        current.get_or_insert_with(|| progress::bar(total, stage)).set_position(done as u64);
    })
}

/// Prints a table under its title, unless it is empty.
pub fn print(table: Table) -> Result<()> {
    if table.rows.is_empty() {
        return Ok(());
    }
    let cell = |value| match value {
        Value::Text(text) => Cell::Text(text),
        Value::Number(value, decimals) => Cell::number(value, decimals),
    };
    let say = |text: &str| std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
    say(&format!("{}\n", table.title))?;
    let mut rows = Rows::new(Some(Format::Table), None, &table.columns)?;
    for row in table.rows {
        rows.write(&row.into_iter().map(cell).collect::<Vec<_>>())?;
    }
    rows.finish()?;
    Ok(say("\n")?)
}
