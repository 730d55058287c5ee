//! Rows as a table, TSV, CSV or JSON, on standard output or in a file.

mod cell;
mod sink;
mod table;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

pub use self::cell::{Cell, printable};
pub use self::sink::Sink;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// How to write the rows [default: by the output's extension, else a table on a terminal, else TSV]
    #[arg(long)]
    pub format: Option<Format>,

    /// Write to this file, which appears only once it is complete
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputArgs {
    pub fn rows(&self, columns: &[&str]) -> anyhow::Result<Rows> {
        Rows::new(self.format, self.output.as_deref(), columns)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Tsv,
    Csv,
    Json,
}

impl Format {
    pub fn suited_to(path: Option<&Path>) -> Self {
        match path
            .map(|path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase())
            .as_deref()
        {
            Some("json") => Self::Json,
            Some("csv") => Self::Csv,
            None if io::stdout().is_terminal() => Self::Table,
            _ => Self::Tsv,
        }
    }
}

pub struct Rows {
    sink: Sink,
    format: Format,
    columns: Vec<String>,
    /// A table waits for its last row, which may be the widest.
    held: Vec<Vec<Cell>>,
    count: usize,
}

impl Rows {
    pub fn new(format: Option<Format>, path: Option<&Path>, columns: &[&str]) -> anyhow::Result<Self> {
        let format = format.unwrap_or_else(|| Format::suited_to(path));
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        Ok(Self { sink: Sink::open(path)?, format, columns, held: Vec::new(), count: 0 })
    }

    pub fn write(&mut self, cells: &[Cell]) -> io::Result<()> {
        debug_assert_eq!(cells.len(), self.columns.len());
        self.start_row()?;
        match self.format {
            Format::Table => self.held.push(cells.to_vec()),
            Format::Tsv | Format::Csv => self.write_record(cells.iter().map(Cell::to_spreadsheet))?,
            Format::Json => {
                let field = |(name, cell): (&String, &Cell)| format!("{name:?}: {}", cell.to_json());
                let fields: Vec<_> = self.columns.iter().zip(cells).map(field).collect();
                write!(self.sink, "\n  {{{}}}", fields.join(", "))?;
            }
        }
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if self.count == 0 {
            self.start_row()?;
        }
        match self.format {
            Format::Table => table::write(&mut self.sink, &self.columns, &self.held)?,
            Format::Tsv | Format::Csv => {}
            Format::Json => writeln!(self.sink, "\n]")?,
        }
        self.sink.finish()
    }

    /// The header waits for the first row, so that a run that fails at once prints only its error.
    fn start_row(&mut self) -> io::Result<()> {
        match (self.format, self.count) {
            (Format::Tsv | Format::Csv, 0) => self.write_record(self.columns.clone()),
            (Format::Json, 0) => write!(self.sink, "["),
            (Format::Json, _) => write!(self.sink, ","),
            _ => Ok(()),
        }
    }

    fn write_record(&mut self, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        let delimiter = if self.format == Format::Csv { b',' } else { b'\t' };
        let mut line =
            csv::WriterBuilder::new().delimiter(delimiter).buffer_capacity(256).from_writer(Vec::new());
        line.write_record(cells)?;
        self.sink.write_all(&line.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}
