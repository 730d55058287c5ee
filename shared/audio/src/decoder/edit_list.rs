//! Where an MP4's audio really starts.
//!
//! AAC encoders put 1,024 or more samples of priming first, 128 ms at 8 kHz,
//! and record that in an edit list, which the demuxer does not apply.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// Real files have a handful of boxes on each level.
const MAX_BOXES: usize = 256;

pub(super) struct Edit {
    pub track: u32,
    /// What to drop from the start, in the track's time base.
    pub skipped_ticks: u64,
}

/// The first edit of each track that has one. Damage is left for the demuxer to report.
pub(super) fn read(file: &mut (impl Read + Seek)) -> io::Result<Vec<Edit>> {
    let whole = 0..file.seek(SeekFrom::End(0))?;
    let Some(movie) = boxes(file, whole, b"moov").pop() else { return Ok(Vec::new()) };
    Ok(boxes(file, movie, b"trak").into_iter().filter_map(|track| first_edit(file, track)).collect())
}

fn first_edit(file: &mut (impl Read + Seek), track: Range<u64>) -> Option<Edit> {
    // Version 1 of both boxes widens times from 4 bytes to 8.
    let header = boxes(file, track.clone(), b"tkhd").pop()?.start;
    let width = 4 << number(file, header, 1)?.min(1);
    let id = number(file, header + 4 + 2 * width, 4)?;

    let edits = boxes(file, track, b"edts").pop()?;
    let list = boxes(file, edits, b"elst").pop()?.start;
    let width = 4 << number(file, list, 1)?.min(1);
    let empty_edit = u64::MAX >> (64 - 8 * width);
    let skipped_ticks = (0..number(file, list + 4, 4)?.min(2))
        .filter_map(|entry| number(file, list + 8 + entry * (2 * width + 4) + width, width))
        .find(|&media_time| media_time != empty_edit)?;
    Some(Edit { track: id as u32, skipped_ticks })
}

/// The contents of the boxes of one kind that lie directly within `range`.
fn boxes(file: &mut (impl Read + Seek), range: Range<u64>, kind: &[u8; 4]) -> Vec<Range<u64>> {
    let mut at = range.start;
    let next_box = || {
        let name = number(file, at + 4, 4)?;
        let (header, size) = match number(file, at, 4)? {
            0 => (8, range.end - at),
            1 => (16, number(file, at + 8, 8)?),
            size => (8, size),
        };
        let contents = at + header..at.checked_add(size).filter(|&end| size >= header && end <= range.end)?;
        at = contents.end;
        Some((name, contents))
    };
    let kind = u64::from(u32::from_be_bytes(*kind));
    let all = std::iter::from_fn(next_box).take(MAX_BOXES);
    all.filter(|(name, _)| *name == kind).map(|(_, contents)| contents).collect()
}

fn number(file: &mut (impl Read + Seek), at: u64, width: u64) -> Option<u64> {
    let mut bytes = [0; 8];
    file.seek(SeekFrom::Start(at)).ok()?;
    file.read_exact(&mut bytes[8 - width as usize..]).ok()?;
    Some(u64::from_be_bytes(bytes))
}
