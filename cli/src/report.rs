//! Verdicts and hits, as rows or in NIST's formats.

use std::path::{Path, PathBuf};

use saidso_formats::{Excerpt, Hit, Term, write_ctm, write_kwslist};
use saidso_types::{Decision, Finding, Hypothesis, Span, Verdict};

use crate::output::{Cell, Format, Rows, Sink, extension};
use crate::progress::warn;
use crate::verifier::VerifierArgs;

const COLUMNS: [&str; 16] = [
    "term",
    "decision",
    "probability",
    "score",
    "start",
    "end",
    "channel",
    "file",
    "id",
    "upstream",
    "flags",
    "heard",
    "error",
    "matched",
    "audio",
    "model_version",
];
/// A table stops before the columns that only programs need.
const TABLE_COLUMNS: usize = 13;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// How to write the results [default: by the output's extension, else a table on a terminal, else TSV]
    #[arg(long)]
    format: Option<ReportFormat>,

    /// Write to this file, which appears only once it is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ReportFormat {
    Table,
    Tsv,
    Csv,
    Json,
    Jsonl,
    Ctm,
    Kwslist,
}

/// Where a verdict's audio is, under the names that the inputs gave it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub audio: PathBuf,
    pub recording: String,
    /// The side of a call, by its number and as the input spelled it. A mono file may hold any side.
    pub side: Option<(u32, String)>,
}

impl Origin {
    pub fn of(excerpt: &Excerpt) -> Self {
        let side = excerpt.channel.map(|channel| (channel, channel.to_string()));
        Self { audio: excerpt.audio.clone(), recording: excerpt.recording.clone(), side }
    }
}

pub struct Report<'a> {
    writer: Writer,
    terms: &'a [Term],
    terms_path: Option<&'a Path>,
    settings: &'a VerifierArgs,
    written: usize,
    failed: usize,
    first_failure: Option<String>,
}

enum Writer {
    Rows(Rows, Format),
    Ctm(Sink, Vec<Hit>),
    Kwslist(Sink, Vec<Hit>),
}

impl ReportArgs {
    pub fn open<'a>(
        &self,
        terms: &'a [Term],
        terms_path: Option<&'a Path>,
        settings: &'a VerifierArgs,
    ) -> anyhow::Result<Report<'a>> {
        let path = self.output.as_deref();
        let rows = |format| {
            let columns = if format == Format::Table { &COLUMNS[..TABLE_COLUMNS] } else { &COLUMNS };
            Rows::new(Some(format), path, columns).map(|rows| Writer::Rows(rows, format))
        };
        let implied = match path.map(extension).as_deref() {
            Some("ctm") => Some(ReportFormat::Ctm),
            Some("xml" | "kwslist") => Some(ReportFormat::Kwslist),
            _ => None,
        };
        let writer = match self.format.or(implied) {
            None => rows(Format::suited_to(path))?,
            Some(ReportFormat::Table) => rows(Format::Table)?,
            Some(ReportFormat::Tsv) => rows(Format::Tsv)?,
            Some(ReportFormat::Csv) => rows(Format::Csv)?,
            Some(ReportFormat::Json) => rows(Format::Json)?,
            Some(ReportFormat::Jsonl) => rows(Format::Jsonl)?,
            Some(ReportFormat::Ctm) => Writer::Ctm(Sink::open(path)?, Vec::new()),
            Some(ReportFormat::Kwslist) => Writer::Kwslist(Sink::open(path)?, Vec::new()),
        };
        Ok(Report { writer, terms, terms_path, settings, written: 0, failed: 0, first_failure: None })
    }
}

impl Report<'_> {
    /// A kwslist is scored at every threshold, so it needs the near misses too.
    pub fn needs_rejected_hits(&self) -> bool {
        matches!(self.writer, Writer::Kwslist(..))
    }

    /// For a reader who is waiting. NIST's formats are sorted, so they still come at the end.
    pub fn write_each_row_at_once(&mut self) {
        if let Writer::Rows(rows, _) = &mut self.writer {
            rows.write_each_at_once(self.terms.iter().map(|term| term.text.as_str()));
        }
    }

    pub fn write(&mut self, origin: &Origin, asked: &Hypothesis, verdict: &Verdict) -> anyhow::Result<()> {
        self.written += 1;
        if let Err(failure) = &verdict.outcome {
            self.failed += 1;
            self.first_failure.get_or_insert_with(|| format!("{:.60}: {failure}", verdict.term));
        }
        let hint = asked.start.or(asked.end).map(|start| Span::new(start, asked.end.unwrap_or(start)));
        let hit = |finding: &Finding, span: Option<Span>| Hit {
            recording: origin.recording.clone(),
            channel: origin.side.as_ref().map_or(verdict.channel, |side| side.0),
            channel_name: origin.side.as_ref().map(|side| side.1.clone()),
            term: verdict.term.clone(),
            span: span.unwrap_or_default(),
            probability: finding.probability,
            threshold: asked.threshold.unwrap_or(self.settings.threshold),
            accepted: finding.decision == Decision::Accept,
        };
        match (&mut self.writer, &verdict.outcome) {
            (Writer::Rows(rows, format), _) => rows.write(&cells(origin, asked, hint, verdict, *format))?,
            // A CTM keeps the recogniser's times, so that its words stay in order and score as they did.
            (Writer::Ctm(_, hits), Ok(finding)) => hits.push(hit(finding, hint.or(finding.span))),
            (Writer::Kwslist(_, hits), Ok(finding)) => hits.push(hit(finding, finding.span.or(hint))),
            (_, Err(_)) => {}
        }
        Ok(())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self.writer {
            Writer::Rows(rows, _) => rows.finish()?,
            Writer::Ctm(mut sink, hits) => {
                write_ctm(&mut sink, &hits)?;
                sink.finish()?;
            }
            Writer::Kwslist(mut sink, hits) => {
                let kwlist = self.terms_path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
                write_kwslist(&mut sink, &hits, self.terms, &kwlist, &self.settings.language)?;
                sink.finish()?;
            }
        }
        if let Some(first) = self.first_failure {
            warn(format!("{} of {} rows failed, the first being {first}", self.failed, self.written));
        }
        Ok(())
    }
}

fn cells(
    origin: &Origin,
    asked: &Hypothesis,
    hint: Option<Span>,
    verdict: &Verdict,
    format: Format,
) -> Vec<Cell> {
    let finding = verdict.outcome.as_ref().ok();
    let number = |value, for_people, for_programs| {
        Cell::optional_number(value, if format == Format::Table { for_people } else { for_programs })
    };
    let text = |text: Option<&str>| text.filter(|text| !text.is_empty()).map_or(Cell::Empty, Cell::text);
    let span = finding.and_then(|finding| finding.span).or(hint);
    let flags = finding
        .into_iter()
        .flat_map(|found| [(found.no_speech, "no_speech"), (found.narrowband, "narrowband")]);
    let mut cells = vec![
        Cell::text(&verdict.term),
        Cell::text(match finding.map(|finding| finding.decision) {
            Some(Decision::Accept) => "accept",
            Some(Decision::Reject) => "reject",
            None => "error",
        }),
        number(finding.map(|finding| finding.probability), 3, 6),
        number(finding.map(|finding| finding.score), 1, 4),
        number(span.map(|span| span.start), 2, 3),
        number(span.map(|span| span.end), 2, 3),
        if verdict.channel == 0 { Cell::Empty } else { Cell::Integer(verdict.channel.into()) },
        text(Some(&origin.recording)),
        text(Some(&verdict.id)),
        number(asked.upstream_score, 2, 4),
        Cell::list(flags.filter(|(is_set, _)| *is_set).map(|(_, name)| name)),
        text(finding.and_then(|finding| finding.heard.as_deref())),
        text(verdict.outcome.as_ref().err().map(|failure| failure.message.as_str())),
        text(finding.and_then(|finding| finding.matched.as_deref())),
        text(Some(&origin.audio.to_string_lossy())),
        text(finding.map(|finding| finding.model_version.as_str())),
    ];
    if format == Format::Table {
        cells.truncate(TABLE_COLUMNS);
    }
    cells
}
