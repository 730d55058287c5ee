//! From a decoder state to the probabilities of the next token.
//!
//! An int8 product over the whole vocabulary gives the normaliser and finds the
//! likeliest tokens. Those, and any token that a caller asks about, are then
//! scored from the unquantised embeddings.

use half::f16;
use half::slice::HalfFloatSliceExt;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, MinMax, Sum};

use crate::kernels::{Rows, vectorized};
use crate::linear::QuantizedRows;
use crate::sums::dot;
use crate::{Linear, Token, TokenClass, Vocabulary};

/// How many of the likeliest tokens a prediction keeps.
const LIKELIEST: usize = 6;
/// Tokens in one product, so that its output stays in the cache.
const SHARD_SIZE: usize = 1024;
/// A shard whose best logit is this far below its class's adds nothing to the sum.
const NEGLIGIBLE: f32 = 11.0;

pub(crate) struct Projection {
    /// Whisper was trained in half precision, so this loses nothing.
    embeddings: Vec<f16>,
    width: usize,
    shards: Vec<Shard>,
}

struct Shard {
    class: TokenClass,
    tokens: Vec<Token>,
    layer: Linear,
}

/// The distribution of the next token.
pub(crate) struct Prediction {
    state: Vec<f32>,
    log_normaliser: f32,
    /// Log probabilities, best first.
    pub likeliest: Vec<(Token, f32)>,
    /// The total log probability of each [`TokenClass`].
    pub classes: [f32; TokenClass::ALL.len()],
}

/// One row's running totals over the shards.
#[derive(Clone)]
struct Tally {
    /// For each class, a reference logit and the sum of exponentials relative to it.
    sums: [(f32, f32); TokenClass::ALL.len()],
    best: [(f32, Token, TokenClass); LIKELIEST],
}

impl Projection {
    pub fn new(embeddings: Vec<f16>, width: usize, vocabulary: &Vocabulary) -> Self {
        let mut shards = Vec::new();
        for class in TokenClass::ALL {
            let members: Vec<Token> =
                vocabulary.tokens().filter(|&token| vocabulary.class(token) == class).collect();
            for tokens in members.chunks(SHARD_SIZE) {
                let mut weights = Rows::zeros(tokens.len(), width);
                for (row, &token) in weights.iter_mut().zip(tokens) {
                    embeddings[token as usize * width..][..width].convert_to_f32_slice(row);
                }
                shards.push(Shard {
                    class,
                    tokens: tokens.to_vec(),
                    layer: Linear::new(&weights, vec![0.0; tokens.len()]),
                });
            }
        }
        Self { embeddings, width, shards }
    }

    pub fn embedding(&self, token: Token) -> Vec<f32> {
        self.embeddings[token as usize * self.width..][..self.width].to_f32_vec()
    }

    pub fn predict(&self, states: &Rows) -> Vec<Prediction> {
        let quantized = QuantizedRows::new(states);
        let empty = Tally {
            sums: [(f32::MIN, 0.0); TokenClass::ALL.len()],
            best: [(f32::MIN, 0, TokenClass::Boundary); LIKELIEST],
        };
        let mut tallies = vec![empty; states.count()];
        for shard in &self.shards {
            for (tally, logits) in tallies.iter_mut().zip(shard.layer.apply_quantized(&quantized).iter_mut())
            {
                tally.add(shard, logits);
            }
        }
        tallies.iter().zip(states.iter()).map(|(tally, state)| self.refine(tally, state)).collect()
    }

    /// Swaps the int8 logits of the likeliest tokens for exact ones.
    fn refine(&self, tally: &Tally, state: &[f32]) -> Prediction {
        let peak = tally.best[0].0;
        let weight = |logit: f32| f64::from(logit - peak).exp();
        let mut masses = tally.sums.map(|(reference, sum)| weight(reference) * f64::from(sum));
        for &(rough, _, class) in &tally.best {
            masses[class as usize] = (masses[class as usize] - weight(rough)).max(1e-30);
        }
        let mut likeliest = Vec::with_capacity(LIKELIEST);
        for &(_, token, class) in &tally.best {
            let exact = logit(state, &self.embedding(token));
            masses[class as usize] += weight(exact);
            likeliest.push((token, exact));
        }
        let total: f64 = masses.iter().sum();
        let log_normaliser = peak + total.ln() as f32;
        likeliest.iter_mut().for_each(|(_, logit)| *logit = (*logit - log_normaliser).min(0.0));
        likeliest.sort_by(|a, b| b.1.total_cmp(&a.1));
        let classes = masses.map(|mass| (mass / total).max(1e-30).ln() as f32);
        Prediction { state: state.to_vec(), log_normaliser, likeliest, classes }
    }
}

impl Prediction {
    /// Of the token with this embedding.
    pub fn log_probability(&self, embedding: &[f32]) -> f32 {
        (logit(&self.state, embedding) - self.log_normaliser).min(0.0)
    }
}

fn logit(state: &[f32], embedding: &[f32]) -> f32 {
    vectorized(
        #[inline(always)]
        || dot(state, embedding),
    )
}

impl Tally {
    fn add(&mut self, shard: &Shard, logits: &mut [f32]) {
        let (_, peak) = MinMax::new(logits).dispatch();
        let ranks = peak > self.best[LIKELIEST - 1].0;
        if ranks {
            self.rank(shard, logits);
        }
        let (reference, sum) = &mut self.sums[shard.class as usize];
        if peak > *reference {
            (*reference, *sum) = (peak, *sum * (*reference - peak).exp());
        }
        if ranks || peak > *reference - NEGLIGIBLE {
            logits.iter_mut().for_each(|logit| *logit -= *reference);
            Exp {}.map_mut(logits);
            *sum += Sum::new(logits).dispatch();
        }
    }

    fn rank(&mut self, shard: &Shard, logits: &[f32]) {
        for (logits, tokens) in logits.chunks(32).zip(shard.tokens.chunks(32)) {
            // Without an early exit, this test is a few vector instructions.
            let bar = self.best[LIKELIEST - 1].0;
            if !logits.iter().fold(false, |found, &logit| found | (logit > bar)) {
                continue;
            }
            for (&logit, &token) in logits.iter().zip(tokens) {
                if logit > self.best[LIKELIEST - 1].0 {
                    let rank = self.best.partition_point(|entry| entry.0 >= logit);
                    self.best[rank..].rotate_right(1);
                    self.best[rank] = (logit, token, shard.class);
                }
            }
        }
    }
}
