//! Audio stored as 16-bit blocks that excerpts share without copying.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::Frame;
use crate::pcm::{from_16_bits, to_16_bits};

/// Blocks of one size let the allocator reuse every one that is released. With its `Arc`'s two
/// counters a block takes 7 KiB, so nine fill one of mimalloc's 64 KiB pages. Only seven of 8 KiB would fit.
const BLOCK_SAMPLES: usize = 7 * 512 - 8;

type Block = Arc<[i16; BLOCK_SAMPLES]>;

#[derive(Debug)]
pub(super) struct Tape {
    channels: usize,
    blocks: VecDeque<Block>,
    released_blocks: usize,
    /// Counts released samples too.
    samples: usize,
}

impl Tape {
    pub fn new(channels: usize) -> Self {
        Self { channels, blocks: VecDeque::new(), released_blocks: 0, samples: 0 }
    }

    pub fn frames(&self) -> Frame {
        (self.samples / self.channels) as Frame
    }

    pub fn push(&mut self, mut samples: &[f32]) {
        while !samples.is_empty() {
            let filled = self.samples % BLOCK_SAMPLES;
            if filled == 0 {
                self.blocks.push_back(Arc::new([0; BLOCK_SAMPLES]));
            }
            let (head, rest) = samples.split_at(samples.len().min(BLOCK_SAMPLES - filled));
            let last = self.blocks.len() - 1;
            for (stored, &sample) in Arc::make_mut(&mut self.blocks[last])[filled..].iter_mut().zip(head) {
                *stored = to_16_bits(sample);
            }
            self.samples += head.len();
            samples = rest;
        }
    }

    pub fn release_before(&mut self, frame: Frame) {
        while self.released_blocks < frame as usize * self.channels / BLOCK_SAMPLES {
            self.blocks.pop_front();
            self.released_blocks += 1;
        }
    }

    pub fn excerpt(&self, frames: Range<Frame>) -> Excerpt {
        let released = self.released_blocks * BLOCK_SAMPLES;
        let [start, end] = [frames.start, frames.end].map(|frame| frame as usize * self.channels - released);
        Excerpt {
            blocks: self.blocks.range(start / BLOCK_SAMPLES..end.div_ceil(BLOCK_SAMPLES)).cloned().collect(),
            first: start % BLOCK_SAMPLES,
            frames: (end - start) / self.channels,
            channels: self.channels,
        }
    }
}

/// Audio that stays readable after its timeline has moved on. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Excerpt {
    blocks: Arc<[Block]>,
    first: usize,
    frames: usize,
    channels: usize,
}

impl Excerpt {
    /// One channel, counted from 0.
    pub fn channel(&self, index: usize) -> Vec<f32> {
        self.samples(index).map(from_16_bits).collect()
    }

    /// Whether two channels, counted from 0, hold the same samples.
    pub fn channels_match(&self, one: usize, other: usize) -> bool {
        self.samples(one).eq(self.samples(other))
    }

    fn samples(&self, channel: usize) -> impl Iterator<Item = i16> {
        (0..self.frames).map(move |frame| {
            let at = self.first + frame * self.channels + channel;
            self.blocks[at / BLOCK_SAMPLES][at % BLOCK_SAMPLES]
        })
    }
}
