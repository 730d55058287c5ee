//! Compiles data/lexicon.tsv into tables that are read in place, so that the lexicon opens instantly
//! and only the pages that a process touches take memory.

#[path = "src/lexicon/layout.rs"]
mod layout;

use std::collections::{HashMap, VecDeque};
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use layout::{CHILD_SHIFT, LOG_FREQUENCY_FLOOR, PHONE_NAMES, SEPARATOR, STRESS_SHIFT};

const SOURCE: &str = "data/lexicon.tsv";

#[derive(Default)]
struct Tables(HashMap<&'static str, Vec<u8>>);

impl Tables {
    fn push(&mut self, table: &'static str, bytes: &[u8]) {
        self.0.entry(table).or_default().extend_from_slice(bytes);
    }

    /// Appends the current length of `table`, in items of `item_size` bytes, to `offsets`.
    fn mark(&mut self, offsets: &'static str, table: &'static str, item_size: usize) {
        let length = self.0.get(table).map_or(0, Vec::len) / item_size;
        self.push(offsets, &(length as u32).to_le_bytes());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let mut tables = Tables::default();
    // Each pronunciation without stress, with its word's rarity and index.
    let mut paths = Vec::new();
    for (word, line) in fs::read_to_string(SOURCE)?.lines().enumerate() {
        let mut fields = line.split('\t');
        let spelling = fields.next().ok_or("a row has no word")?;
        let log_frequency =
            fields.next().and_then(|f| f.parse::<f32>().ok()).unwrap_or(f32::MIN).max(LOG_FREQUENCY_FLOOR);
        tables.mark("spelling_starts", "spellings", 1);
        tables.push("spellings", spelling.as_bytes());
        tables.push("log_frequencies", &log_frequency.to_le_bytes());
        let variants = fields.map(encode).collect::<Result<Vec<_>, _>>()?;
        tables.mark("sound_starts", "sounds", 1);
        tables.push("sounds", &variants.join(&SEPARATOR));
        for sounds in variants {
            let phones: Vec<u8> = sounds.iter().map(|sound| sound % (1 << STRESS_SHIFT)).collect();
            paths.push((phones, (-100.0 * log_frequency) as u32, word as u32));
        }
    }
    tables.mark("spelling_starts", "spellings", 1);
    tables.mark("sound_starts", "sounds", 1);
    paths.sort_unstable();
    paths.dedup();
    write_trie(&paths, &mut tables);

    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for (name, bytes) in tables.0 {
        fs::write(folder.join(name), bytes)?;
    }
    Ok(())
}

fn encode(pronunciation: &str) -> Result<Vec<u8>, String> {
    let encode_sound = |sound: &str| {
        let (name, stress) = sound.split_at(sound.len().min(2));
        let phone = PHONE_NAMES.binary_search(&name).map_err(|_| format!("unknown phone {sound}"))?;
        Ok(phone as u8 | stress.parse::<u8>().unwrap_or(0) << STRESS_SHIFT)
    };
    pronunciation.split(' ').map(encode_sound).collect()
}

/// Numbers the nodes breadth first, which puts each node's children side by side.
fn write_trie(sorted_paths: &[(Vec<u8>, u32, u32)], tables: &mut Tables) {
    let mut queue = VecDeque::from([(sorted_paths, 0)]);
    let mut nodes = 1u64;
    while let Some((paths, depth)) = queue.pop_front() {
        let (ending, longer) = paths.split_at(paths.partition_point(|path| path.0.len() == depth));
        tables.mark("node_word_starts", "node_words", 4);
        for (_, _, word) in ending {
            tables.push("node_words", &word.to_le_bytes());
        }
        let mut node = nodes << CHILD_SHIFT;
        for branch in longer.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
            node |= 1 << branch[0].0[depth];
            nodes += 1;
            queue.push_back((branch, depth + 1));
        }
        tables.push("nodes", &node.to_le_bytes());
    }
    tables.mark("node_word_starts", "node_words", 4);
}
