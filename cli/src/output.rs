//! Rows as a table, TSV, CSV, JSON or JSON Lines, on standard output or in a file.

mod cell;
mod sink;
mod table;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

pub use self::cell::{Cell, printable};
pub use self::sink::Sink;
use self::table::Table;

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
    Jsonl,
}

impl Format {
    pub fn suited_to(path: Option<&Path>) -> Self {
        match path.map(extension).as_deref() {
            Some("json") => Self::Json,
            Some("jsonl" | "ndjson") => Self::Jsonl,
            Some("csv") => Self::Csv,
            None if io::stdout().is_terminal() => Self::Table,
            _ => Self::Tsv,
        }
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub struct Rows {
    sink: Sink,
    format: Format,
    columns: Vec<String>,
    table: Table,
    is_live: bool,
    count: usize,
}

impl Rows {
    pub fn new(format: Option<Format>, path: Option<&Path>, columns: &[&str]) -> anyhow::Result<Self> {
        let format = format.unwrap_or_else(|| Format::suited_to(path));
        let table = Table::new(columns.len());
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        Ok(Self { sink: Sink::open(path)?, format, columns, table, is_live: false, count: 0 })
    }

    /// For a reader who is waiting. A table then cannot wait for its widest row, so it makes room for `first_cells`.
    pub fn write_each_at_once<'a>(&mut self, first_cells: impl IntoIterator<Item = &'a str>) {
        self.is_live = true;
        self.table.make_room(first_cells);
    }

    pub fn write(&mut self, cells: &[Cell]) -> io::Result<()> {
        debug_assert_eq!(cells.len(), self.columns.len());
        self.start_row()?;
        match self.format {
            Format::Table => self.table.hold(cells),
            Format::Tsv | Format::Csv => self.write_record(cells.iter().map(Cell::to_spreadsheet))?,
            Format::Json => write!(self.sink, "\n  {}", json_object(&self.columns, cells))?,
            Format::Jsonl => writeln!(self.sink, "{}", json_object(&self.columns, cells))?,
        }
        self.count += 1;
        if self.is_live {
            if self.format == Format::Table {
                self.table.write(&mut self.sink, &self.columns)?;
            }
            self.sink.flush()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if self.count == 0 {
            self.start_row()?;
        }
        match self.format {
            Format::Table if self.is_live && self.count > 0 => {}
            Format::Table => self.table.write(&mut self.sink, &self.columns)?,
            Format::Tsv | Format::Csv | Format::Jsonl => {}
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

fn json_object(names: &[String], cells: &[Cell]) -> String {
    let fields = names.iter().zip(cells).map(|(name, cell)| format!("{name:?}: {}", cell.to_json()));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
}
