//! Conversion to the models' sample rate.

use std::cell::RefCell;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use crate::SAMPLE_RATE;

/// The filter lasts at least 40 ms, which leaves a transition band of a few percent.
const BLOCKS_A_SECOND: usize = 25;

thread_local! {
    /// Planning the transforms costs more than resampling a short window with them.
    static LAST_USED: RefCell<Option<(u32, Fft<f32>)>> = const { RefCell::new(None) };
}

/// Resamples one channel to [`SAMPLE_RATE`] without delay: output `n` lies at `n / SAMPLE_RATE` seconds.
///
/// # Panics
///
/// If `from_rate` is zero.
pub fn resample(samples: &[f32], from_rate: u32) -> Vec<f32> {
    if from_rate == SAMPLE_RATE {
        return samples.to_vec();
    }
    let length = (samples.len() as u64 * u64::from(SAMPLE_RATE)).div_ceil(from_rate.into()) as usize;
    LAST_USED.with_borrow_mut(|last| {
        last.take_if(|(rate, _)| *rate != from_rate);
        let (_, resampler) = last.get_or_insert_with(|| (from_rate, plan(from_rate as usize)));
        let input = InterleavedSlice::new(samples, 1, samples.len()).expect("the slice is one channel");
        let output = resampler.process_all(&input, samples.len(), None).expect("it sizes its own buffers");
        let mut output = output.take_data();
        // Its length comes from a floating-point ratio, and can be one too many.
        output.truncate(length);
        output
    })
}

fn plan(from_rate: usize) -> Fft<f32> {
    // The delay is half a block, so blocks must be even on both sides for it to be whole samples.
    let to_rate = SAMPLE_RATE as usize;
    let common = (1..=to_rate).rev().find(|n| to_rate.is_multiple_of(*n) && from_rate.is_multiple_of(*n));
    let block = (from_rate / BLOCKS_A_SECOND).next_multiple_of(2 * from_rate / common.unwrap_or(1));
    Fft::new_custom(from_rate, to_rate, block, 1, 1, WindowFunction::BlackmanHarris2, FixedSync::Both)
        .expect("both rates are positive")
}
